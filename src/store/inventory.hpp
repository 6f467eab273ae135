#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

// How a tree was when it was published, so that each job can tell whether an earlier one has written to it.
// Python's bytecode is left out: it follows from the sources beside it, and Python keeps it as it sees fit.
namespace fatwood {

enum class Folders { read_only, writable };

struct Inventory {
    std::string encoded;
    uint64_t own_bytes = 0;  // of the disk, for what the tree shares with no other
};

// Makes the tree read-only, seals it and describes it. `paths` are all that its layers put there, and those that were
// added. One that is missing, or that was written to meanwhile, counts as a change from the start.
Inventory take_inventory(const fs::path& prefix, const Strings& paths, Folders folders);
// The same for a tree in which scripts have run. What they have mounted, and the files that the processes which they
// left are writing, stay theirs.
Inventory take_inventory_after_scripts(const fs::path& prefix, Folders folders);

struct TreeChanges {
    Strings altered;  // or deleted
    Strings added;
};

// Nothing where `encoded` is no inventory.
std::optional<TreeChanges> changes_since(std::string_view encoded, const fs::path& prefix);

// With the bytecode that Python has made of it, which a later file of its size and second would take for its own.
void remove_with_bytecode(const fs::path& path);

}  // namespace fatwood
