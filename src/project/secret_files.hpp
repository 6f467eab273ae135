#pragma once

#include "project/manifest.hpp"

namespace fatwood {

fs::path secret_file(const Manifest& manifest, const SecretSpec& secret);

// The secrets that are read from files, under every profile: one that is not in use is no less a secret.
std::vector<SecretSpec> secrets_in_files(const Manifest& manifest);

}  // namespace fatwood
