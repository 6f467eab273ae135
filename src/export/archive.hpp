#pragma once

#include "release/release.hpp"

namespace fatwood {

// Writes the archive, whose bytes depend only on the environment and this fatwood, and beside it the jars, which Spark
// must be given itself. Each file appears whole or not at all. Returns their paths, the archive's last.
Strings export_archive(Release& release, const fs::path& folder, const fs::path& cache);

}  // namespace fatwood
