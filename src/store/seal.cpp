#include "store/seal.hpp"

#include <fcntl.h>

#include <array>
#include <cstdint>

namespace fatwood {
namespace {

constexpr long k_per_microsecond = 1000;

// FNV-1a, as the mark must be the same in every release.
long mark_of(std::string_view name) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char c : name) hash = (hash ^ c) * 0x100000001b3;
    return static_cast<long>(hash % 999'999) + 1;
}

}  // namespace

void seal(int folder, const char* path, time_t second, std::string_view name) {
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {second, mark_of(name) * k_per_microsecond}}};
    utimensat(folder, path, times.data(), AT_SYMLINK_NOFOLLOW);
}

bool is_sealed(const struct stat& status, std::string_view name) {
    return status.st_mtim.tv_nsec == mark_of(name) * k_per_microsecond;
}

bool was_written_since_sealing(const struct stat& status) {
    return status.st_mtim.tv_nsec % k_per_microsecond != 0;
}

}  // namespace fatwood
