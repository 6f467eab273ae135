#pragma once

#include <sys/stat.h>

#include "base/error.hpp"
#include "base/text.hpp"

// How what is made from this machine's files is known to be current, without reading them again.
namespace fatwood {

// Absolute paths, each with the state in which it was met.
using FileStates = StringMap;

inline constexpr const char* k_absent_state = "absent";
// Never holds.
inline constexpr const char* k_unknown_state = "unknown";

// Changes when the file is written or replaced. Follows links. Says nothing of what a folder holds.
std::string state_of(const struct stat& status);
std::string state_of(const fs::path& path);
// Changes when a name comes or goes.
std::string state_of_listing(const fs::path& folder);

bool still_hold(const FileStates& states);

}  // namespace fatwood
