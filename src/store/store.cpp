#include "store/store.hpp"

#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "os/process.hpp"
#include "os/signals.hpp"

namespace fatwood {
namespace {

// Leaves room for the tree's name within conda's placeholders of 255 bytes.
constexpr size_t k_longest_home = 220;

// Returns its mode.
mode_t make_own_folder(const fs::path& path, mode_t mode) {
    if (mkdir(path.c_str(), mode) != 0 && errno != EEXIST) throw system_error("create", path);
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) throw system_error("inspect", path);
    if (S_ISLNK(status.st_mode)) throw Error("{} is a symlink", path);
    if (!S_ISDIR(status.st_mode)) throw Error("{} is not a folder", path);
    if (status.st_uid != geteuid()) throw Error("{} belongs to another user (uid {})", path, status.st_uid);
    if (access(path.c_str(), W_OK | X_OK) != 0) throw system_error("write in", path);
    return status.st_mode;
}

void make_private_folder(const fs::path& path, mode_t mode = 0700) {
    if ((make_own_folder(path, mode) & 077) != (mode & 077) && chmod(path.c_str(), mode) != 0)
        throw system_error("make private", path);
}

std::string own_folder_name() {
    return fmt::format("fatwood-{}", geteuid());
}

// In the first folder of each of these variables' lists.
std::vector<fs::path> homes_in(std::initializer_list<const char*> lists) {
    std::vector<fs::path> homes;
    for (const char* list : lists) {
        const fs::path first = split_once(split_once(variable(list), ',').first, ':').first;
        if (first.is_absolute()) homes.push_back((first / ("." + own_folder_name())).lexically_normal());
    }
    return homes;
}

std::vector<fs::path> default_homes() {
    // YARN's folders for the user, then for the application; standalone Spark's; and the home folder.
    std::vector<fs::path> homes = homes_in({"LOCAL_USER_DIRS", "LOCAL_DIRS", "SPARK_EXECUTOR_DIRS", "HOME"});
    homes.insert(homes.begin(), {fs::path("/var/tmp") / own_folder_name(), fs::path("/tmp") / own_folder_name()});
    return homes;
}

// Another user's folder is no place for a store, as its owner could put another there.
fs::path home_for(const fs::path& chosen) {
    struct stat status{};
    const bool is_shared = stat(chosen.c_str(), &status) == 0 && (status.st_mode & (S_IWGRP | S_IWOTH)) != 0 &&
                           (status.st_uid == 0 || status.st_uid == geteuid());
    return is_shared ? chosen / own_folder_name() : chosen;
}

struct flock range_of(std::string_view name, Sharing sharing) {
    struct flock range{};
    range.l_type = sharing == Sharing::shared ? F_RDLCK : F_WRLCK;
    range.l_start = static_cast<off_t>(std::hash<Digest>()(Digest::of(name)) >> 2);
    range.l_len = 1;
    return range;
}

bool set_lock(const File& file, std::string_view name, Sharing sharing, int command) {
    struct flock range = range_of(name, sharing);
    while (fcntl(file.descriptor(), command, &range) != 0) {
        if (errno == EAGAIN || errno == EACCES) return false;
        if (errno != EINTR) throw system_error("lock", file.name());
        throw_if_interrupted();
    }
    return true;
}

}  // namespace

uint64_t parse_size(std::string_view text) {
    const std::string lower = to_lower(trim(text));
    char* end = nullptr;
    const double number = std::strtod(lower.c_str(), &end);
    double scale = 1;
    for (const std::string unit : {"", "k", "m", "g", "t"}) {
        const std::string_view typed = trim(end);
        const bool matches = typed == unit || typed == unit + "b";
        if (matches && end != lower.c_str() && number >= 0 && number * scale < 1e18) {
            return static_cast<uint64_t>(number * scale);
        }
        scale *= 1000;
    }
    throw Error("'{}' is not a size", text).with_hint("write it like 500MB or 20GB").as_usage();
}

// Ranges of one file, rather than a file each: nothing is left to clean up, and a thousand locks cost one descriptor.
void StoreLocks::take(std::string_view name, Sharing sharing) const {
    set_lock(m_file, name, sharing, F_OFD_SETLKW);
}

bool StoreLocks::try_take(std::string_view name, Sharing sharing) const {
    return set_lock(m_file, name, sharing, F_OFD_SETLK);
}

void StoreLocks::release(std::string_view name) const {
    struct flock range = range_of(name, Sharing::shared);
    range.l_type = F_UNLCK;
    fcntl(m_file.descriptor(), F_OFD_SETLK, &range);
}

bool StoreLocks::is_held(std::string_view name) const {
    struct flock range = range_of(name, Sharing::exclusive);
    return fcntl(m_file.descriptor(), F_OFD_GETLK, &range) != 0 || range.l_type != F_UNLCK;
}

Store Store::choose(const StoreSettings& settings, Reporter& reporter) {
    const std::string limit_text = settings.limit.empty() ? variable("FATWOOD_STORE_LIMIT") : settings.limit;
    const uint64_t limit = limit_text.empty() ? k_default_store_limit : parse_size(limit_text);
    std::vector<fs::path> homes = default_homes();
    const std::string chosen = settings.path.empty() ? variable("FATWOOD_STORE") : settings.path;
    if (!chosen.empty()) homes.insert(homes.begin(), home_for(chosen));

    Strings reasons;
    for (const fs::path& home : homes) {
        try {
            Store store(home, limit);
            if (!reasons.empty()) reporter.warning(fmt::format("using the store {}: {}", home, join(reasons, "; ")));
            return store;
        } catch (const Error& error) {
            reasons.emplace_back(error.what());
        }
    }
    throw Error("there is no usable place for the store")
        .with_detail(join(reasons, "\n"))
        .with_hint("set FATWOOD_STORE or spark.fatwood.store to a folder on a writable file system without noexec");
}

Store::Store(const fs::path& home, uint64_t limit)
    : m_home((fs::absolute(home) / "").lexically_normal().parent_path()), m_root(m_home / "v1"), m_limit(limit) {
    if (m_home.native().size() > k_longest_home)
        throw Error("{} is too long: the limit is {} bytes", m_home, k_longest_home);
    require_plain_path(m_home);
    std::error_code reported_below;
    fs::create_directories(m_home.parent_path(), reported_below);
    // A platform's init script makes one store whose trees all of the node's users can read.
    const mode_t way_to_trees = access((m_home / "public").c_str(), F_OK) == 0 ? 0755 : 0700;
    // The folder may be the user's own, with other things in it.
    if ((make_own_folder(m_home, way_to_trees) & (S_IWGRP | S_IWOTH)) != 0) make_private_folder(m_home, way_to_trees);
    struct statvfs mount{};
    if (statvfs(m_home.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0) {
        throw Error("{} is on a file system that is mounted noexec", m_home);
    }
    for (const fs::path& folder : {m_root, trees()}) make_private_folder(folder, way_to_trees);
    for (const fs::path& folder : {objects(), indexes(), scratch()}) make_private_folder(folder);
    // Cleaners of temporary folders go by age, and would otherwise take the lock file from under running jobs.
    locks();
    utimensat(AT_FDCWD, (m_root / "locks").c_str(), nullptr, 0);
}

bool Store::belongs_to_one_application() const {
    return std::ranges::count(homes_in({"LOCAL_DIRS", "SPARK_EXECUTOR_DIRS"}), m_home) > 0;
}

std::string Store::salt() const {
    constexpr size_t k_size = 32;
    const StoreLocks only_one = locks();
    only_one.take("salt", Sharing::exclusive);
    std::string salt = read_file_if_present(m_root / "salt").value_or("");
    if (salt.size() == k_size) return salt;
    salt.resize(k_size);
    if (getentropy(salt.data(), salt.size()) != 0) throw system_error("make", m_root / "salt");
    replace_file(m_root / "salt", salt, Durability::survives_kill, 0600);
    return salt;
}

std::optional<LayerIndex> Store::read_index(const Digest& layer) const {
    const auto bytes = read_file_if_present(indexes() / layer.hex());
    if (!bytes || Digest::of(*bytes) != layer) return std::nullopt;
    return LayerIndex::decode(*bytes);
}

std::string object_name(const Digest& content, EntryKind kind) {
    std::string name = content.hex().insert(2, "/");
    return kind == EntryKind::executable ? name + "x" : name;
}

}  // namespace fatwood
