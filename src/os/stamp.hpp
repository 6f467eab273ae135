#pragma once

#include "base/error.hpp"

namespace fatwood {

// Differs after every start of the kernel.
const std::string& boot_id();

// Differs after any change to the file, and after a restart, which may have lost what was not synced. So a file whose
// stamp is what it was when the file was verified need not be read again. Empty where there is no such file.
std::string file_stamp(const fs::path& path);

// The same for all that is below a folder. Empty too where something changed within this tick of the file system's
// clock, since a second change in it would not show.
std::string folder_stamp(const fs::path& folder, std::string_view ignored_name);

}  // namespace fatwood
