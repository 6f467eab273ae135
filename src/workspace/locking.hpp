#pragma once

#include "resolve/resolve.hpp"
#include "workspace/workspace.hpp"

namespace fatwood {

// The lock for the workspace's manifest: the one on disk where it is current, else a new one, which is then saved.
// With --locked, a change is an error. A manifest with no path keeps its lock in the cache.
Lock ensure_lock(Workspace& workspace, const Upgrade& upgrade = {});

// The one on disk, current or not; an empty one where there is none.
Lock saved_lock(Workspace& workspace);

}  // namespace fatwood
