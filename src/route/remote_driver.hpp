#pragma once

#include "route/route.hpp"

// For a driver that no fatwood starts, and that makes its own environment from shared storage.
namespace fatwood {

// Adds what any master and deploy mode needs, and all that plain spark-submit can be given.
void add_published(SubmitLine& line, const Place& place);

// A Hadoop credentials file that holds the secrets. YARN hands it to the driver as it does Kerberos tokens, whereas a
// variable would be written into the container's launch script, and from there into its logs.
std::string hadoop_credentials(const StringMap& secrets);

}  // namespace fatwood
