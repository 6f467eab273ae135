#pragma once

#include "route/preinstalled/node_script.hpp"

namespace fatwood {

// By file name, what makes a cluster run the script and use what it installs, in the forms that the platform's API and
// command line take.
std::map<std::string, Json> cluster_settings(const PlatformExport& request, const std::string& script);

// The manifest's [spark], less what is the platform's to say.
StringMap users_settings(const PlatformExport& request);

// An entry of a Databricks cluster's `init_scripts`.
Json volume_script(const std::string& path);

}  // namespace fatwood
