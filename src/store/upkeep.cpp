#include "store/upkeep.hpp"

#include <unistd.h>

#include "os/parallel.hpp"
#include "os/stamp.hpp"

namespace fatwood {
namespace {

// False where a job has the tree.
bool remove_unless_in_use(const Store& store, const TreePaths& tree) {
    const StoreLocks locks = store.locks();
    if (!locks.try_take(tree.assembly_lock(), Sharing::exclusive) ||
        !locks.try_take(tree.lease(), Sharing::exclusive)) {
        return false;
    }
    tree.remove();
    return true;
}

void for_each_object(const Store& store, const std::function<void(const fs::path&, const std::string&)>& visit) {
    const std::vector<fs::path> folders = list_folder(store.objects());
    parallel_for(folders.size(), [&](size_t i) {
        for (const fs::path& path : list_folder(folders[i])) visit(path, folders[i].filename() / path.filename());
    });
}

}  // namespace

uint64_t StoreUsage::bytes() const {
    // A tree that was never finished knows only the size of a layer's content.
    std::map<Digest, uint64_t> largest;
    uint64_t total = 0;
    for (const TreeUsage& tree : trees) {
        total += tree.record.own_bytes;
        for (const LayerRef& layer : tree.record.layers) largest[layer.id] = std::max(largest[layer.id], layer.size);
    }
    for (const auto& [layer, size] : largest) total += size;
    return total;
}

StoreUsage measure_store(const Store& store) {
    std::multimap<fs::file_time_type, TreePaths> by_last_use;
    for (TreePaths& tree : list_trees(store)) {
        std::error_code unfinished;
        const fs::file_time_type used = fs::last_write_time(tree.record, unfinished);
        by_last_use.emplace(fs::exists(tree.ready) ? used : fs::file_time_type::min(), std::move(tree));
    }
    StoreUsage usage;
    for (const auto& [used, tree] : by_last_use) {
        const auto idle = used == fs::file_time_type::min()
                              ? std::chrono::seconds::max()
                              : std::chrono::ceil<std::chrono::seconds>(fs::file_time_type::clock::now() - used);
        usage.trees.push_back({tree, read_tree_record(tree), idle, store.locks().is_held(tree.lease())});
    }
    return usage;
}

void sweep_store(const Store& store) {
    std::unordered_set<std::string> needed;
    for (const TreeUsage& tree : measure_store(store).trees) {
        for (const LayerRef& layer : tree.record.layers) {
            if (!needed.insert(layer.id.hex()).second) continue;
            const LayerIndex index = store.read_index(layer.id).value_or(LayerIndex());
            for (const Entry& entry : index.entries) {
                if (entry.is_file()) needed.insert(object_name(index.blobs[entry.blob].digest(), entry.kind));
            }
        }
    }
    for (const fs::path& path : list_folder(store.indexes())) {
        if (!needed.contains(path.filename())) unlink(path.c_str());
    }
    for_each_object(store, [&](const fs::path& path, const std::string& name) {
        if (!needed.contains(name)) unlink(path.c_str());
    });
}

PruneReport prune_store(const Store& store, const PruneRule& rule, Waiting waiting) {
    const StoreLocks locks = store.locks();
    if (waiting == Waiting::wait) {
        locks.take(k_contents_lock, Sharing::exclusive);
    } else if (measure_store(store).bytes() <= rule.limit || !locks.try_take(k_contents_lock, Sharing::exclusive)) {
        return {};
    }
    StoreUsage usage = measure_store(store);
    PruneReport report{.bytes = usage.bytes()};
    for (auto tree = usage.trees.begin(); tree != usage.trees.end();) {
        const bool is_unwanted = tree->idle >= rule.longest_idle || usage.bytes() > rule.limit;
        if (is_unwanted && remove_unless_in_use(store, tree->paths)) {
            tree = usage.trees.erase(tree);
            ++report.trees;
        } else {
            ++tree;
        }
    }
    sweep_store(store);
    remove_tree(store.damaged());
    report.bytes -= usage.bytes();
    return report;
}

void recover_after_restart(const Store& store, Reporter& reporter) {
    const std::string& boot = boot_id();
    const auto is_current = [&] { return read_file_if_present(store.boot_marker()) == boot; };
    if (is_current()) return;
    const StoreLocks locks = store.locks();
    locks.take("recover", Sharing::exclusive);
    if (is_current()) return;
    locks.take(k_contents_lock, Sharing::exclusive);

    reporter.verbose(
        fmt::format("verifying the store {}, as it has not been used since this machine started", store.home()));
    for_each_object(store, [&](const fs::path& path, const std::string& name) {
        if (!name.starts_with(object_name(blob_of_file(path).digest(), EntryKind::file))) unlink(path.c_str());
    });
    // A lease proves that its holder has verified the tree since the restart, or runs on another machine.
    for (const TreePaths& tree : list_trees(store)) {
        if (!locks.is_held(tree.lease())) unlink(tree.ready.c_str());
    }
    replace_file(store.boot_marker(), boot, Durability::survives_kill);
}

}  // namespace fatwood
