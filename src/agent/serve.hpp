#pragma once

#include "setup/set_up.hpp"

namespace fatwood {

// `fatwood-node serve`, as the plugin runs it on an executor, or on a driver that no fatwood started: makes the job's
// environment, fills the launcher folder, then holds the lease until the JVM ends. It ends at once if the JVM dies
// first. The store's path is percent-encoded.
[[noreturn]] void serve(const fs::path& launcher_folder, const StoreSettings& settings, Role role);

}  // namespace fatwood
