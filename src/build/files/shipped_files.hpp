#pragma once

#include "source/private_files.hpp"

namespace fatwood {

struct ShippedFiles {
    std::vector<LayerInput> inputs;  // sorted
    LeftOut left_out;
};

// What the [files] entry for `source` puts at `path`. `source` itself is declared, so it ships whatever it is called,
// and is an Error if it is a secret's file. What is private below it is left out.
ShippedFiles shipped_files(const fs::path& source, const std::string& path, const SecretFiles& secrets);

}  // namespace fatwood
