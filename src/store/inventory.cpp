#include "store/inventory.hpp"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cstring>

#include "layer/bytecode_names.hpp"
#include "os/parallel.hpp"
#include "store/seal.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_format = "fatwood-inventory-2\n";
constexpr size_t k_paths_per_turn = 512;
constexpr uint64_t k_bytes_per_block = 512;

struct State {
    uint64_t mode = 0;
    uint64_t writing = 0;  // a hash of the size and the modification time

    bool operator==(const State&) const = default;
};

// No file has these modes.
constexpr State k_any_state{.mode = 0};
constexpr State k_no_state{.mode = 1};

State state_of(const struct stat& status) {
    constexpr uint64_t k_odd = 0x9e3779b97f4a7c15;
    const auto mix = [](uint64_t hash, int64_t value) { return hash * k_odd + static_cast<uint64_t>(value); };
    return {status.st_mode, mix(mix(mix(0, status.st_size), status.st_mtim.tv_sec), status.st_mtim.tv_nsec)};
}

struct Item {
    std::string_view path;  // a NUL follows it
    State state;
};

std::optional<std::vector<Item>> decode(std::string_view encoded) {
    if (!encoded.starts_with(k_format) || !encoded.ends_with(k_format)) return std::nullopt;
    std::vector<Item> items;
    for (encoded.remove_prefix(k_format.size()); encoded != k_format;) {
        const size_t end = encoded.find('\0');
        if (end == encoded.npos || encoded.size() - end - 1 < sizeof(State)) return std::nullopt;
        Item& item = items.emplace_back(encoded.substr(0, end));
        std::memcpy(&item.state, &encoded[end + 1], sizeof(State));
        encoded.remove_prefix(end + 1 + sizeof(State));
    }
    return items;
}

// Says how the file at `path` is to be recorded, where that is not as it is.
using Exception = std::function<std::optional<State>(const std::string& path, const struct stat& status)>;

// Numba has no other place for its cache where the home folder is read-only.
bool must_stay_writable(const std::string& path, const struct stat& status, Folders folders) {
    return S_ISLNK(status.st_mode) ||
           (S_ISDIR(status.st_mode) && (folders == Folders::writable || path.ends_with(k_bytecode_folder)));
}

Inventory describe(const fs::path& prefix, Strings paths, Folders folders, const Exception& exception) {
    const File tree = File::open(prefix, O_RDONLY | O_DIRECTORY);
    paths.emplace_back(".");
    std::vector<State> states(paths.size(), k_no_state);
    std::atomic<uint64_t> own_bytes = 0;
    const auto settle = [&](size_t i) {
        const char* path = paths[i].c_str();
        struct stat status{};
        const auto look = [&] { return fstatat(tree.descriptor(), path, &status, AT_SYMLINK_NOFOLLOW) == 0; };
        if (!look()) return;
        const bool is_own = S_ISDIR(status.st_mode) || status.st_nlink == 1;
        if (is_own) own_bytes += static_cast<uint64_t>(status.st_blocks) * k_bytes_per_block;
        if (const std::optional<State> state = exception(paths[i], status)) {
            states[i] = *state;
            return;
        }
        if (is_own && !is_bytecode(paths[i])) {
            if ((status.st_mode & 0222) != 0 && !must_stay_writable(paths[i], status, folders))
                fchmodat(tree.descriptor(), path, status.st_mode & 07555, 0);
            if (!is_sealed(status, paths[i])) seal(tree.descriptor(), path, status.st_mtime, paths[i]);
            if (!look()) return;
        }
        states[i] = state_of(status);
    };
    parallel_in_turns(paths.size(), k_paths_per_turn, settle);

    std::string encoded(k_format);
    for (size_t i = 0; i < paths.size(); ++i) {
        if (is_bytecode(paths[i])) continue;
        encoded.append(paths[i]).append(1, '\0').append(reinterpret_cast<const char*>(&states[i]), sizeof(State));
    }
    encoded += k_format;
    return {encoded, own_bytes + encoded.size()};
}

std::set<std::string> files_being_written(const fs::path& prefix) {
    const std::string start = fs::canonical(prefix) / "";
    std::set<std::string> paths;
    for (const fs::path& process : list_folder("/proc")) {
        for (const fs::path& link : list_folder(process / "fd")) {
            std::error_code closed;
            const std::string target = fs::read_symlink(link, closed);
            if (!target.starts_with(start)) continue;
            // The link's mode is that in which the file was opened.
            if ((fs::symlink_status(link, closed).permissions() & fs::perms::owner_write) != fs::perms::none)
                paths.insert(target.substr(start.size()));
        }
    }
    return paths;
}

// Kernels before 5.8 show only a mount of another device.
bool is_mount_point(const fs::path& path, dev_t device) {
    struct statx status{};
    return statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, 0, &status) == 0 &&
           ((status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 ||
            makedev(status.stx_dev_major, status.stx_dev_minor) != device);
}

void find_additions(const fs::path& prefix, const fs::path& folder, const std::unordered_set<std::string_view>& known,
                    Strings& added) {
    for (const fs::path& entry : list_folder(prefix / folder)) {
        const std::string path = (folder / entry.filename()).lexically_normal();
        if (known.contains(path) || is_bytecode(path)) continue;
        if (entry.filename() == k_bytecode_folder && fs::is_directory(fs::symlink_status(entry))) {
            find_additions(prefix, path, known, added);
        } else {
            added.push_back(path);
        }
    }
}

}  // namespace

Inventory take_inventory(const fs::path& prefix, const Strings& paths, Folders folders) {
    return describe(prefix, paths, folders, [](const std::string& /*path*/, const struct stat& status) {
        const bool is_stored = S_ISREG(status.st_mode) && status.st_nlink > 1;
        return is_stored && was_written_since_sealing(status) ? std::optional(k_no_state) : std::nullopt;
    });
}

Inventory take_inventory_after_scripts(const fs::path& prefix, Folders folders) {
    struct stat root{};
    if (stat(prefix.c_str(), &root) != 0) throw system_error("inspect", prefix);
    Strings paths;
    std::set<std::string> theirs = files_being_written(prefix);
    for (fs::recursive_directory_iterator entry(prefix, fs::directory_options::skip_permission_denied), end;
         entry != end; ++entry) {
        paths.push_back(entry->path().native().substr(prefix.native().size() + 1));
        if (entry->is_symlink() || entry->is_regular_file()) continue;
        if (entry->is_directory() && !is_mount_point(*entry, root.st_dev)) continue;
        theirs.insert(paths.back());
        entry.disable_recursion_pending();
    }
    return describe(prefix, std::move(paths), folders, [&](const std::string& path, const struct stat& /*status*/) {
        return theirs.contains(path) ? std::optional(k_any_state) : std::nullopt;
    });
}

std::optional<TreeChanges> changes_since(std::string_view encoded, const fs::path& prefix) {
    const std::optional<std::vector<Item>> items = decode(encoded);
    if (!items) return std::nullopt;
    const File tree(open(prefix.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), prefix);
    TreeChanges changes;
    Strings written_folders;
    std::mutex mutex;
    parallel_in_turns(items->size(), k_paths_per_turn, [&](size_t i) {
        const auto& [path, recorded] = (*items)[i];
        struct stat status{};
        const bool exists = fstatat(tree.descriptor(), path.data(), &status, AT_SYMLINK_NOFOLLOW) == 0;
        if (exists && (recorded == k_any_state || recorded == state_of(status))) return;
        const std::lock_guard guard(mutex);
        const bool is_same_folder = exists && S_ISDIR(status.st_mode) && status.st_mode == recorded.mode;
        (is_same_folder ? written_folders : changes.altered).emplace_back(path);
    });
    if (written_folders.empty()) return changes;
    std::unordered_set<std::string_view> known(items->size());
    for (const Item& item : *items) known.insert(item.path);
    for (const std::string& folder : written_folders) find_additions(prefix, folder, known, changes.added);
    return changes;
}

void remove_with_bytecode(const fs::path& path) {
    remove_tree(path);
    if (path.extension() != ".py") return;
    for (const fs::path& bytecode : list_folder(path.parent_path() / k_bytecode_folder)) {
        if (source_of_bytecode(bytecode.native()) == path) unlink(bytecode.c_str());
    }
}

}  // namespace fatwood
