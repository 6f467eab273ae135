#include "store/tree.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "layer/bytecode_names.hpp"
#include "store/inventory.hpp"
#include "store/upkeep.hpp"

namespace fatwood {
namespace {

constexpr size_t k_name_length = 20;

void write_record(const TreePaths& paths, const TreeRecord& record) {
    const Json json = Json::object({{"environment", as_json(Environment{.layers = record.layers})},
                                    {"own_copies", record.copies == Copies::own},
                                    {"own_bytes", record.own_bytes}});
    replace_file(paths.record, json.dump(), Durability::survives_kill);
}

std::string name_of(const Digest& id) {
    return id.hex().substr(0, k_name_length);
}

bool is_disk_full(const Error& error) {
    return error.system_code == ENOSPC || error.system_code == EDQUOT;
}

}  // namespace

TreePaths::TreePaths(const Store& store, std::string tree_name)
    : name(std::move(tree_name)),
      prefix(store.trees() / name),
      state(store.trees() / (name + ".state")),
      record(state / "record"),
      ready(state / "ready") {}

void TreePaths::remove() const {
    unlink(ready.c_str());
    remove_tree(prefix);
    remove_tree(state);
}

TreeRecord read_tree_record(const TreePaths& paths) {
    try {
        const Json json = Json::parse(read_file(paths.record), "a tree's record");
        return {decode<Environment>(json["environment"].dump(), "it").layers,
                json["own_copies"].boolean() ? Copies::own : Copies::shared,
                static_cast<uint64_t>(json["own_bytes"].integer())};
    } catch (const Error&) {
        return {};
    }
}

std::vector<TreePaths> list_trees(const Store& store) {
    std::vector<TreePaths> trees;
    for (const fs::path& path : list_folder(store.trees())) {
        if (trees.empty() || trees.back().name != path.stem()) trees.emplace_back(store, path.stem());
    }
    return trees;
}

Tree::Tree(const Store& store, const WantedTree& wanted, LayerSource& source, Reporter& reporter)
    : m_store(store), m_paths(store, ""), m_locks(store.locks()) {
    recover_after_restart(store, reporter);
    // Other releases use this store too, and judge their trees by other rules.
    for (Digest id = wanted.id;; m_locks = store.locks()) {
        id = digest_of_fields({"tree-2", id.raw()});
        m_paths = TreePaths(store, name_of(id));
        m_locks.take(m_paths.assembly_lock(), Sharing::exclusive);
        const Use use = m_locks.try_take(m_paths.lease(), Sharing::exclusive) ? Use::none : Use::by_a_job;
        m_locks.take(m_paths.lease(), Sharing::shared);
        if (is_as_published(use, wanted.record.copies) && wanted.suits(m_paths, use) &&
            utimensat(AT_FDCWD, m_paths.record.c_str(), nullptr, 0) == 0) {
            return;
        }
        if (use == Use::by_a_job) continue;
        m_paths.remove();
        // What a script has mounted there is not ours to remove.
        if (!fs::exists(m_paths.prefix)) break;
    }
    m_is_published = false;
    for (int attempt = 1;; ++attempt) {
        try {
            unpack(wanted.record, source, reporter);
            break;
        } catch (Error& error) {
            if (!is_disk_full(error)) throw;
            m_paths.remove();
            prune_store(store, {.limit = 0}, Waiting::wait);
            error.with_hint("free some room, or set FATWOOD_STORE or spark.fatwood.store to a larger disk");
            if (attempt == 2) throw;
            reporter.warning(fmt::format("the disk of {} is full; dropped its unused environments", store.home()));
        }
    }
    // Scripts may yet fail, and then nothing is published.
    if (wanted.record.copies == Copies::own) prune_store(store, {.limit = store.limit()}, Waiting::give_up);
}

// Removing what an earlier job merely added spares unpacking again. In a tree with scripts, it may instead be the late
// work of a process that they left.
bool Tree::is_as_published(Use use, Copies copies) const {
    const auto changes = changes_since(read_file_if_present(m_paths.ready).value_or(""), m_paths.prefix);
    if (!changes || !changes->altered.empty()) return false;
    return std::ranges::all_of(changes->added, [&](const std::string& path) {
        if (use == Use::by_a_job || (copies == Copies::own && !contains(path, k_bytecode_folder))) return false;
        remove_with_bytecode(m_paths.prefix / path);
        return !fs::exists(fs::symlink_status(m_paths.prefix / path));
    });
}

void Tree::unpack(TreeRecord record, LayerSource& source, Reporter& reporter) {
    const StoreLocks contents = m_store.locks();
    contents.take(k_contents_lock, Sharing::shared);
    write_record(m_paths, record);
    m_unpacked = unpack_layers(m_store, record.layers, m_paths.prefix, record.copies, source, reporter);
    for (size_t i = 0; i < record.layers.size(); ++i) record.layers[i].size = m_unpacked->layer_bytes[i];
    if (record.copies == Copies::own) {
        for (const LayerRef& layer : record.layers) record.own_bytes += layer.size;
    }
    write_record(m_paths, record);
}

void Tree::withdraw() {
    unlink(m_paths.ready.c_str());
    m_is_published = false;
}

void Tree::note_added(const Strings& paths) {
    if (m_unpacked) std::ranges::copy(paths, std::back_inserter(m_unpacked->paths));
}

void Tree::publish() {
    const bool has_grown = !std::exchange(m_is_published, true);
    if (has_grown) {
        TreeRecord record = read_tree_record(m_paths);
        // Spark could not remove read-only folders, and no other job comes to such a store.
        const Folders folders = m_store.belongs_to_one_application() ? Folders::writable : Folders::read_only;
        const Inventory inventory = m_unpacked && record.copies == Copies::shared
                                        ? take_inventory(m_paths.prefix, std::exchange(m_unpacked->paths, {}), folders)
                                        : take_inventory_after_scripts(m_paths.prefix, folders);
        record.own_bytes = inventory.own_bytes;
        write_record(m_paths, record);
        replace_file(m_paths.ready, inventory.encoded, Durability::survives_kill);
    }
    m_locks.release(m_paths.assembly_lock());
    if (has_grown) prune_store(m_store, {.limit = m_store.limit()}, Waiting::give_up);
}

}  // namespace fatwood
