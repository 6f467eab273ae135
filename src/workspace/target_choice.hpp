#pragma once

#include "project/manifest.hpp"
#include "project/target.hpp"

namespace fatwood {

// The manifest's runtime or captured file; else this machine, with its Spark or the default one. Then the overrides.
Target choose_target(const Manifest& manifest);

}  // namespace fatwood
