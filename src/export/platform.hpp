#pragma once

#include "route/preinstalled/node_script.hpp"

namespace fatwood {

// A release as a platform's nodes will install it.
struct PlatformPackage {
    Release release;
    PlatformExport request;
    Bundle bundle;  // whose entry is the nodes' script
};

// Locks and builds for the manifest's target, and checks for that of `checked`, which may be the same workspace.
PlatformPackage package_for(Platform platform, const std::string& location, Workspace& workspace, Workspace& checked);

struct ExportedFolder {
    Pushed pushed;
    fs::path script;
    Strings settings;
};

// Adds to `folder` what it lacks. Each file appears whole, and the settings last, so an earlier export stays usable.
ExportedFolder write_export(const PlatformPackage& package, const fs::path& folder, const fs::path& cache);

}  // namespace fatwood
