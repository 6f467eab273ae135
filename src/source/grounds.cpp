#include "source/grounds.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "base/json.hpp"

namespace fatwood {
namespace {

constexpr const char* k_folder = "grounds-v1";

}  // namespace

std::string choices_in(LockedPackages packages) {
    for (LockedPackage& package : packages) {
        package.size = 0;
        package.details.clear();
        // uv gives the version of a source tree only at times.
        if (package.file.empty() && !package.source.empty()) package.version.clear();
    }
    return format_lock({.packages = std::move(packages)});
}

Grounds::Grounds(const SourceContext& context, const Strings& asked, const LockedPackages& chosen)
    : m_path(context.cache / k_folder /
             digest_of_fields({context.manifest.folder().native(), join(asked, "\n"), choices_in(chosen)}).hex()) {}

void Grounds::remember(const FileStates& states) const {
    replace_file(m_path, Json(states).dump(), Durability::survives_kill);
}

std::optional<FileStates> Grounds::remembered() const {
    try {
        if (const auto text = read_file_if_present(m_path)) return Json::parse(*text, m_path.native()).string_map();
    } catch (const Error&) {
        remove_tree(m_path);  // damage is a miss
    }
    return std::nullopt;
}

bool is_replaced(const SourceContext& context, const fs::path& path, const std::string& sha256) {
    const std::string state = state_of(path);
    const fs::path verified = context.cache / k_folder / digest_of_fields({path.native(), sha256}).hex();
    if (state == k_absent_state || read_file_if_present(verified) == state) return false;
    if (Digest::of_file(path).hex() != sha256) return true;
    replace_file(verified, state, Durability::survives_kill);
    return false;
}

}  // namespace fatwood
