#pragma once

#include "release/bundle.hpp"
#include "release/publication.hpp"

namespace fatwood {

struct Publishing {
    PublishedAddress address;
    Pushed pushed;
};

// Publishes the manifest's environment, once it has passed the check, or else the one that --env names.
Publishing publish(Workspace& workspace, const std::string& typed_address, const Strings& spark_options);

// The plain Spark settings that run a job in the environment that --env names.
StringMap published_settings(Workspace& workspace, const Strings& spark_options);

}  // namespace fatwood
