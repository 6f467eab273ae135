#pragma once

#include "base/error.hpp"
#include "wire/environment.hpp"

namespace fatwood {

// Fills `folder` with links to the environment's exposed libraries, for the library path.
//
// Every program that the job starts sees that folder, the node's own included. So a conda library is left out where
// `node_folders` have one of its name that will do: conda's OpenSSL would stop the node's `ssh`.
void link_libraries(const Environment& environment, const fs::path& prefix, const fs::path& folder,
                    const std::vector<fs::path>& node_folders);

}  // namespace fatwood
