#pragma once

#include "spark/submit_line.hpp"
#include "workspace/workspace.hpp"

namespace fatwood {

struct JobLock {
    Lock lock;
    Workspace workspace;  // whose manifest that lock is for
};

// The lock for one job. Its --packages, --repositories and --exclude-packages, in any of their forms, are taken off
// the line and added to a copy of the manifest. What they change is locked in the cache, never in fatwood.lock.
JobLock lock_for_job(Workspace& workspace, SubmitLine& line);

}  // namespace fatwood
