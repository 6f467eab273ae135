#pragma once

#include "store/tree.hpp"

namespace fatwood {

// The packages whose files in the tree are missing or not as their layer has them. Reads every byte, and changes
// nothing. Scripts may change their own tree, so for such a tree it is the store's copies that are read.
Strings damaged_packages(const Store& store, const TreePaths& tree);

// Checks every stored file and every tree. Returns the damaged packages, and the paths of what jobs have added or
// changed beside them. The next job fetches or makes all of that again.
Strings verify_store(const Store& store);

}  // namespace fatwood
