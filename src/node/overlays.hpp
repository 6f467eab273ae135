#pragma once

#include "base/files.hpp"
#include "wire/environment.hpp"

// The user's own code forms a small tree, through which the large one shows by symlinks. So an edit leaves the large
// one, and the jobs that use it, alone.
namespace fatwood {

// An overlay of [files] is called this, and then the entry's path in the environment.
inline constexpr std::string_view k_files_layer = "files:";

std::vector<LayerRef> files_among(std::vector<LayerRef> overlays);

// Links into `top` whatever `base` has that it lacks, and returns the links' paths.
Strings show_through(const fs::path& base, const fs::path& top);

}  // namespace fatwood
