#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

// The user's own code forms a small tree, through which the large one shows by symlinks. So an edit leaves the large
// one, and the jobs that use it, alone.
namespace fatwood {

// Links into `top` whatever `base` has that it lacks, and returns the links' paths.
Strings show_through(const fs::path& base, const fs::path& top);

}  // namespace fatwood
