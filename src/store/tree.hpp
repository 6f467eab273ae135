#pragma once

#include "store/unpack.hpp"

namespace fatwood {

// The files of one tree in the store. `prefix` and everything in `state` go together.
struct TreePaths {
    TreePaths(const Store& store, std::string tree_name);

    std::string name;
    fs::path prefix;
    fs::path state;   // a folder for what is known about the tree, such as its scripts' records
    fs::path record;  // its layers; written first, and touched by every use
    fs::path ready;   // its inventory; written last

    std::string assembly_lock() const { return "assemble " + name; }
    std::string lease() const { return "use " + name; }
    // The marker goes first, so a kill at any point leaves nothing that passes for a tree.
    void remove() const;
};

struct TreeRecord {
    std::vector<LayerRef> layers;  // once they are unpacked, with the room that they take on the disk for their size
    Copies copies = Copies::shared;
    uint64_t own_bytes = 0;
};

// Empty where the record is missing or damaged.
TreeRecord read_tree_record(const TreePaths& paths);
std::vector<TreePaths> list_trees(const Store& store);

enum class Use { none, by_a_job };

struct WantedTree {
    Digest id;
    TreeRecord record;
    // A further demand on a tree that is as it was published.
    std::function<bool(const TreePaths&, Use)> suits = [](const TreePaths&, Use) { return true; };
};

// A tree that is ours alone until `publish`, and that pruning spares for as long as this object lives.
class Tree {
public:
    // Waits for whoever is assembling it. One that a job or a cleaner has changed is made again. But nothing is ever
    // done to a tree that a job has: the next name is tried instead.
    Tree(const Store& store, const WantedTree& wanted, LayerSource& source, Reporter& reporter);

    const TreePaths& paths() const { return m_paths; }
    // True where the files were placed just now, so that scripts have yet to run on them.
    bool is_new() const { return m_unpacked.has_value(); }
    const std::optional<UnpackReport>& unpacked() const { return m_unpacked; }

    // Call before changing a published tree that no job has: if we die before `publish`, the next job makes it anew.
    void withdraw();
    // Tells a new tree of what was put beside its layers' files.
    void note_added(const Strings& paths);
    // Makes it read-only, marks it ready, and lets the others in.
    void publish();

private:
    bool is_as_published(Use use, Copies copies) const;
    void unpack(TreeRecord record, LayerSource& source, Reporter& reporter);

    Store m_store;
    TreePaths m_paths;
    StoreLocks m_locks;
    std::optional<UnpackReport> m_unpacked;
    bool m_is_published = true;
};

}  // namespace fatwood
