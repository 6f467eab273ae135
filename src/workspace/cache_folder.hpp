#pragma once

#include "workspace/workspace.hpp"

namespace fatwood {

// The cache at `place`, closed to other users. `place` may be shared, so its own mode is never changed; where another
// user's cache lies in it, this user's lies in a folder below.
// Tells other fatwood processes, until this one ends, that it may be reading the cache's downloads.
fs::path open_cache(const fs::path& place);

// The bytes in each of the cache's folders, by its name.
std::map<std::string, uint64_t> measure_cache(const fs::path& cache);

// Removes all that was fetched from registries, unless another fatwood is running. Returns the bytes freed.
uint64_t remove_downloads(Workspace& workspace);

}  // namespace fatwood
