#include "store/verify.hpp"

#include <unistd.h>

#include "layer/plan.hpp"
#include "layer/relocate.hpp"
#include "os/parallel.hpp"
#include "store/inventory.hpp"
#include "store/upkeep.hpp"

namespace fatwood {
namespace {

struct Damage {
    std::string package;
    fs::path path;
};

bool has_content(const fs::path& path, const Blob& blob) {
    std::error_code missing;
    return fs::is_regular_file(fs::symlink_status(path, missing)) && blob_of_file(path) == blob;
}

class TreeChecker {
public:
    TreeChecker(const Store& store, const TreePaths& tree) : m_store(store), m_tree(tree) {}

    std::vector<Damage> check() {
        const TreeRecord record = read_tree_record(m_tree);
        Strings names;
        for (const LayerRef& layer : record.layers) {
            auto index = m_store.read_index(layer.id);
            if (!index) m_damage.push_back({layer.package, m_store.indexes() / layer.id.hex()});
            m_indexes.push_back(std::move(index).value_or(LayerIndex()));
            names.push_back(layer.package);
        }
        // Without every index, there is no telling which layer a path belongs to.
        if (!m_damage.empty()) return m_damage;
        const TreePlan plan = plan_tree(m_indexes, names);
        parallel_for(plan.placements.size(), [&](size_t i) {
            for (fs::path& path : damaged_files(plan.placements[i], record.copies)) {
                const std::lock_guard guard(m_mutex);
                m_damage.push_back({names[plan.placements[i].layer], std::move(path)});
            }
        });
        return m_damage;
    }

private:
    std::vector<fs::path> damaged_files(const Placement& placement, Copies copies) const {
        const Entry& entry = *placement.entry;
        const fs::path path = m_tree.prefix / placement.path;
        std::error_code missing;
        if (!entry.is_file()) {
            if (copies == Copies::own || fs::read_symlink(path, missing) == entry.target) return {};
            return {path};
        }
        const Blob& blob = m_indexes[placement.layer].blobs[entry.blob];
        const fs::path object = m_store.objects() / object_name(blob.digest(), entry.kind);
        const bool is_stored = fs::exists(object);
        if (is_stored && !has_content(object, blob)) return {object, path};
        if (copies == Copies::own || fs::equivalent(object, path, missing)) return {};
        if (entry.relocation != Relocation::none && !is_stored) return {object};
        if (has_content(path, entry.relocation == Relocation::none ? blob : relocated(object, entry))) return {};
        return {path};
    }

    Blob relocated(const fs::path& object, const Entry& entry) const {
        const fs::path copy = m_scratch.path() / std::to_string(gettid());
        copy_relocated(File::open(object), File::open(copy, O_RDWR | O_CREAT | O_TRUNC), entry, m_tree.prefix);
        return blob_of_file(copy);
    }

    const Store& m_store;
    const TreePaths& m_tree;
    const TempDir m_scratch{m_store.scratch()};
    std::vector<LayerIndex> m_indexes;
    std::mutex m_mutex;
    std::vector<Damage> m_damage;
};

// What no package accounts for goes by its path.
std::vector<Damage> written_by_jobs(const std::string& inventory, const TreePaths& tree) {
    constexpr size_t k_most_named = 10;
    TreeChanges changes = changes_since(inventory, tree.prefix).value_or(TreeChanges());
    std::ranges::sort(changes.altered);
    std::ranges::move(changes.altered, std::back_inserter(changes.added));
    std::vector<Damage> damage;
    for (size_t i = 0; i < std::min(changes.added.size(), k_most_named); ++i)
        damage.push_back({changes.added[i], tree.prefix / changes.added[i]});
    return damage;
}

Strings packages_of(const std::vector<Damage>& damage) {
    std::set<std::string> packages;
    for (const Damage& item : damage) packages.insert(item.package);
    return {packages.begin(), packages.end()};
}

}  // namespace

Strings damaged_packages(const Store& store, const TreePaths& tree) {
    return packages_of(TreeChecker(store, tree).check());
}

Strings verify_store(const Store& store) {
    const StoreLocks locks = store.locks();
    locks.take(k_contents_lock, Sharing::exclusive);
    // Trees share files, so all are checked before anything is moved.
    std::vector<Damage> damage;
    for (const TreePaths& tree : list_trees(store)) {
        const auto inventory = read_file_if_present(tree.ready);
        if (!inventory) continue;
        std::vector<Damage> found = TreeChecker(store, tree).check();
        if (found.empty()) found = written_by_jobs(*inventory, tree);
        damage.insert(damage.end(), found.begin(), found.end());
        // The jobs that have the tree keep it as it is.
        if (!found.empty()) unlink(tree.ready.c_str());
    }
    for (const Damage& item : damage) {
        if (!item.path.native().starts_with(store.trees().native())) {
            fs::create_directories(store.damaged());
            rename(item.path.c_str(), (store.damaged() / Digest::of(item.path.native()).hex()).c_str());
        }
    }
    // Files that no tree holds now could still be linked into the next.
    sweep_store(store);
    return packages_of(damage);
}

}  // namespace fatwood
