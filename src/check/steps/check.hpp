#pragma once

#include "wire/finding.hpp"
#include "workspace/workspace.hpp"

namespace fatwood {

// What one job adds to the environment.
struct CheckedJob {
    StringMap settings;            // Spark's, over those of the manifest
    std::vector<fs::path> jars;    // the application's and those of --jars, where they lie on this machine
    std::string main_class;        // --class
    bool has_unseen_jars = false;  // it also has jars that do not, or an extraClassPath
};

// What would fail on the workspace's target, errors first, less what `[check] allow` names.
// The verdict is kept in the cache, so asking again about the same bytes and the same target costs almost nothing.
Findings check_environment(Workspace& workspace, const Lock& lock, const CheckedJob& job = {});

// For commands that go on to launch: shows the errors and warnings, and throws if there is an error.
// Does nothing under --no-check.
void check_before_launch(Workspace& workspace, const Lock& lock, const CheckedJob& job, std::string_view outcome);

}  // namespace fatwood
