#pragma once

#include "build/layer_cache.hpp"
#include "source/source.hpp"

namespace fatwood {

// Adds an overlay for each entry of [files], and returns the names of those that were built just now. A file is read
// only where its size, times or inode have changed. The caller holds the cache's lock.
Strings add_own_files(Environment& environment, const SourceContext& context, const LayerCache& cache);

}  // namespace fatwood
