#pragma once

#include "job/script_watch.hpp"
#include "release/release.hpp"
#include "setup/set_up.hpp"

namespace fatwood {

// The release's environment in this machine's store, as a driver needs it. A damaged layer is made or fetched again.
Assembled set_up_driver(Workspace& workspace, Release& release, const Store& store, Role role, const StringMap& secrets,
                        ScriptWatch& scripts);

}  // namespace fatwood
