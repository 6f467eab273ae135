#include "os/stamp.hpp"

#include <sys/stat.h>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace fatwood {
namespace {

std::string stamp_of(const struct stat& status) {
    return fmt::format("{} {} {} {}.{}", boot_id(), status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
}

}  // namespace

const std::string& boot_id() {
    static const std::string k_id(trim(read_file("/proc/sys/kernel/random/boot_id")));
    return k_id;
}

std::string file_stamp(const fs::path& path) {
    struct stat status{};
    return lstat(path.c_str(), &status) == 0 ? stamp_of(status) : "";
}

std::string folder_stamp(const fs::path& folder, std::string_view ignored_name) {
    timespec now{};
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    std::string all;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        const std::string_view name = std::string_view(entry.path().native()).substr(folder.native().size() + 1);
        if (name == ignored_name) continue;
        struct stat status{};
        if (lstat(entry.path().c_str(), &status) != 0) return "";
        if (std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >= std::tie(now.tv_sec, now.tv_nsec)) return "";
        all.append(name).append(stamp_of(status));
    }
    return Digest::of(all).hex();
}

}  // namespace fatwood
