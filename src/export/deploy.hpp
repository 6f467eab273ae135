#pragma once

#include "export/platform.hpp"

namespace fatwood {

struct DeployRequest {
    std::string cluster;
    std::string volume;  // empty to remove our script
    bool is_dry_run = false;
    bool may_restart = false;
};

// What was done or, in a dry run, would be.
struct Deployment {
    std::string environment, script;  // empty after a removal
    Strings uploads;
    uint64_t uploaded_bytes = 0;
    bool edits = false;
    bool restarts = false;
};

// Uploads what the volume lacks, and only then edits the cluster's init scripts.
Deployment deploy_to_databricks(Workspace& workspace, const DeployRequest& request);

}  // namespace fatwood
