#pragma once

#include "layer/reader.hpp"
#include "store/store.hpp"
#include "wire/environment.hpp"

namespace fatwood {

// Scripts may write to any file of their tree, so theirs holds no hard link to the store.
enum class Copies { shared, own };

struct UnpackReport {
    Strings fetched_packages;
    uint64_t fetched_bytes = 0;         // as they were sent
    std::vector<uint64_t> layer_bytes;  // the room that each layer takes in the store
    Strings paths;                      // all that the layers put in the tree
};

// Makes the folder `prefix` of the layers' files: from the store where that has them, else from `source`,
// which fills the store too. The caller holds the tree's lock and the store's k_contents_lock.
UnpackReport unpack_layers(const Store& store, const std::vector<LayerRef>& layers, const fs::path& prefix,
                           Copies copies, LayerSource& source, Reporter& reporter);

}  // namespace fatwood
