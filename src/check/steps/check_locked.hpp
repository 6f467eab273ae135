#pragma once

#include "check/steps/check.hpp"

namespace fatwood {

// The rules that need only the lock and the jars, with nothing built: linkage, and the tables of versions.
// `[check] allow` is not yet applied.
Findings check_locked(Workspace& workspace, const Lock& lock, const CheckedJob& job);

}  // namespace fatwood
