#include "workspace/cache_folder.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.hpp"

namespace fatwood {
namespace {

const Strings k_downloads{"apt-v1", "conda-v1", "maven-v1", "pypi-v1"};

// Listed, as a shared place may hold folders that are not ours to close.
std::vector<fs::path> folders_of(const fs::path& cache) {
    static const Strings k_others = split_words(
        "built-v1 check-v1 deploy-v1 edits-v1 embedded-v1 grounds-v1 java-v1 locks-v1 logs-v1 micromamba-v1 "
        "published-v1 spark-v1 tmp traces-v1");
    std::vector<fs::path> folders;
    for (const Strings* names : {&k_downloads, &k_others}) {
        for (const std::string& name : *names) folders.push_back(cache / name);
    }
    return folders;
}

bool is_anothers(const fs::path& path) {
    struct stat status{};
    return lstat(path.c_str(), &status) == 0 && status.st_uid != geteuid();
}

bool is_private(const fs::path& folder) {
    struct stat status{};
    return stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() && (status.st_mode & 077) == 0;
}

// A folder that cannot be made is reported by whatever comes to write in it.
void make_private(const fs::path& folder) {
    if (mkdir(folder.c_str(), 0700) == 0) return;
    if (is_anothers(folder))
        throw Error("{} belongs to another user", folder).with_hint("set FATWOOD_CACHE to a folder of your own");
    if (!is_private(folder)) chmod(folder.c_str(), 0700);
}

fs::path own_part_of(const fs::path& place) {
    std::error_code reported_later;
    fs::create_directories((place / "").parent_path().parent_path(), reported_later);
    if (mkdir(place.c_str(), 0700) == 0 || is_private(place)) return place;
    fs::path below = place / fmt::format("fatwood-{}", geteuid());
    if (!fs::exists(below, reported_later) && std::ranges::none_of(folders_of(place), is_anothers)) return place;
    make_private(below);
    return below;
}

// Not open where the cache cannot be written, and then nobody prunes it either.
const File& use_marker(const fs::path& cache) {
    static const File k_marker = [&] {
        const fs::path path = cache / "in-use";
        File file(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600), path);
        flock(file.descriptor(), LOCK_SH);
        return file;
    }();
    return k_marker;
}

// A file with several names is shared out among them.
uint64_t bytes_below(const fs::path& path) {
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) return 0;
    if (!S_ISDIR(status.st_mode)) return static_cast<uint64_t>(status.st_size) / std::max<uint64_t>(1, status.st_nlink);
    uint64_t bytes = 0;
    for (const fs::path& child : list_folder(path)) bytes += bytes_below(child);
    return bytes;
}

}  // namespace

fs::path open_cache(const fs::path& place) {
    fs::path cache = own_part_of(place);
    // First, as it waits for a pruning that would take the folders away again.
    use_marker(cache);
    if (!is_private(cache)) std::ranges::for_each(folders_of(cache), make_private);
    return cache;
}

std::map<std::string, uint64_t> measure_cache(const fs::path& cache) {
    std::map<std::string, uint64_t> sizes;
    for (const fs::path& folder : folders_of(cache)) {
        if (!list_folder(folder).empty()) sizes[folder.filename()] = bytes_below(folder);
    }
    return sizes;
}

uint64_t remove_downloads(Workspace& workspace) {
    const fs::path cache = workspace.cache();
    if (flock(use_marker(cache).descriptor(), LOCK_EX | LOCK_NB) != 0) {
        workspace.reporter().warning("kept the downloads, as another fatwood is running");
        return 0;
    }
    // They leave under one name each, so that a kill leaves no half of a package where it would be looked for.
    const TempDir bin(cache);
    for (const std::string& name : k_downloads) {
        std::error_code absent;
        fs::rename(cache / name, bin.path() / name, absent);
    }
    return bytes_below(bin.path());
}

}  // namespace fatwood
