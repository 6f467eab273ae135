#pragma once

#include "project/target.hpp"
#include "release/bundle.hpp"

// The script that a managed platform runs on each node as it starts, and the files that it installs from.
namespace fatwood {

enum class Platform { databricks, emr, dataproc };

// As in its command and its runtimes: "emr".
std::string name_of(Platform platform);
// The folder on each node that holds the environment.
fs::path install_folder(Platform platform);

struct NodeScript {
    std::string name;  // init/fatwood-HASH.sh: nodes that join a running cluster must not get a newer one
    std::string text;
};

struct PlatformExport {
    Platform platform = Platform::databricks;
    Target target;
    Environment environment;
    std::string python;    // the locked version; empty where there is none
    std::string location;  // of the files, as nodes see it, with no slash at the end
    StringMap settings;    // the manifest's [spark]
};

NodeScript node_script(const PlatformExport& request, const Bundle& bundle);
bool is_node_script(std::string_view path);

// Checks a typed location, such as "s3://bucket/etl/", and returns it as PlatformExport has it.
std::string checked_location(Platform platform, std::string_view typed);
// Stands in the settings until the user knows where the files will lie.
std::string placeholder_location(Platform platform);

}  // namespace fatwood
