#pragma once

#include "source/pypi/local/folder.hpp"

namespace fatwood::pypi {

// The files of `[python] project`. `install` runs its build backend, which takes about a second. Where that only copied
// files, the next edit of those files goes without it, as long as `variables` are the same.
LocalBuild build_own_code(const SourceContext& context, const LocalTree& tree, const std::string& python_version,
                          const std::string& variables, const std::function<LocalBuild()>& install);

}  // namespace fatwood::pypi
