#pragma once

#include "check/steps/check.hpp"

namespace fatwood {

// The Maven package of the manifest that brings in what `finding` is about, if there is one.
const LockedPackage* package_to_replace(const Finding& finding, const Lock& lock);

// For each error about a Maven package, resolves and checks nearby releases in its place, and makes the first that
// passes the finding's fix. Changes neither the manifest nor the lock.
void add_suggestions(Workspace& workspace, const Lock& lock, Findings& findings);

}  // namespace fatwood
