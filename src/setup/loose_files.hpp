#pragma once

#include "base/files.hpp"
#include "wire/environment.hpp"

namespace fatwood {

// The [files] that no script reads. They are linked into the scripts' tree afterwards, so that an edit of one runs no
// script.
struct LooseFiles {
    Strings layers;
    Strings paths;             // each folder before what it holds
    bool hide_others = false;  // which are then gone, so these cannot be taken out again

    bool are(const std::vector<LayerRef>& files) const;
};

// Takes `old` out of the tree at `prefix`, and links in `files`, which lie unpacked in `folder`.
LooseFiles exchange_loose_files(const LooseFiles& old, const std::vector<LayerRef>& files, const fs::path& folder,
                                const fs::path& prefix);

}  // namespace fatwood
