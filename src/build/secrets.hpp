#pragma once

#include "project/manifest.hpp"

namespace fatwood {

// The values of [secrets], from this process's variables and from files. One that is missing or empty is an Error.
StringMap read_secrets(const std::vector<SecretSpec>& specs, const fs::path& manifest);

}  // namespace fatwood
