#include "source/file_states.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/files.hpp"

namespace fatwood {
namespace {

constexpr const char* k_listing = "names ";

}  // namespace

std::string state_of(const struct stat& status) {
    if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? "folder" : "special";
    // Unlike the time of modification, the time of change cannot be set back.
    return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string state_of(const fs::path& path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 ? state_of(status) : k_absent_state;
}

std::string state_of_listing(const fs::path& folder) {
    std::string names;
    for (const fs::path& path : list_folder(folder)) {
        if (path.filename() != "__pycache__") names += path.filename().native() + "/";
    }
    return k_listing + Digest::of(names).hex();
}

bool still_hold(const FileStates& states) {
    return std::ranges::all_of(states, [](const auto& entry) {
        const auto& [path, state] = entry;
        return state == (state.starts_with(k_listing) ? state_of_listing(path) : state_of(path));
    });
}

}  // namespace fatwood
