#pragma once

#include <functional>

#include "resolve/changes.hpp"
#include "workspace/workspace.hpp"

namespace fatwood {

// Locks what `edit` makes of the manifest's text, and saves both only if that works. Returns how the lock changed.
std::vector<PackageChange> change_manifest(Workspace& workspace, const std::function<std::string(std::string)>& edit);

}  // namespace fatwood
