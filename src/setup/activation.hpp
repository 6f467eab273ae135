#pragma once

#include "base/error.hpp"
#include "wire/environment.hpp"

namespace fatwood {

// `variables` with conda's activation of `prefix` applied: its bin on the PATH, its packages' variables and scripts.
StringMap activate_packages(StringMap variables, const fs::path& prefix);

// `variables` with the environment's Python path, [env] and its scripts' `exports` applied too. `libraries` is the
// folder of links to the environment's exposed libraries. Where `variables` are activated already, they come back as
// they are.
StringMap activate(StringMap variables, const Environment& environment, const fs::path& prefix,
                   const fs::path& libraries, const std::vector<Variable>& exports = {});

}  // namespace fatwood
