#pragma once

#include "node/assemble.hpp"

namespace fatwood {

// `fatwood-node serve`, as the plugin runs it on an executor, or on a driver that no fatwood started: makes the job's
// environment, fills the launcher folder, then holds the lease until the JVM ends. It ends at once if the JVM dies
// first. The store's path is percent-encoded.
[[noreturn]] void serve(const fs::path& launcher_folder, const StoreSettings& settings, Role role);

// What glibc, and so Java, calls the encoding of a process that has no locale.
inline constexpr std::string_view k_ascii_encoding = "ANSI_X3.4-1968";
bool is_ascii(std::string_view text);

// Its "ready" event in words: "fetched 3 layers (12 MB); ready in 0.4 s".
std::string describe_ready(const Json& details);

}  // namespace fatwood
