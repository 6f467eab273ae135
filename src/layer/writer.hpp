#pragma once

#include <functional>

#include "base/reporter.hpp"
#include "layer/index.hpp"

namespace fatwood {

struct LayerRecipe {
    std::string name;  // for messages
    std::vector<LayerInput> files;
};

struct WrittenLayer {
    Digest id;
    LayerIndex index;
};

// Writes `folder`/<id>.layer for each recipe, unless `is_present(id)`. All cores share all the work, within files as
// well as across them, and each holds one frame at a time. A layer appears whole or not at all, and a file that
// changes meanwhile is an error.
std::vector<WrittenLayer> write_layers(std::vector<LayerRecipe> recipes, const fs::path& folder, Reporter& reporter,
                                       const std::function<bool(const Digest&)>& is_present = {});

}  // namespace fatwood
