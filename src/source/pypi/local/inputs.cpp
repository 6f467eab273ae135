#include "source/pypi/local/inputs.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/files.hpp"
#include "source/pypi/project.hpp"
#include "source/pypi/pypi.hpp"
#include "source/pypi/requirement.hpp"

namespace fatwood::pypi {
namespace {

std::vector<fs::path> local_paths(const Manifest& manifest) {
    std::vector<fs::path> paths;
    if (fs::path project = project_folder(manifest); !project.empty()) paths.push_back(std::move(project));
    for (const Requirement& requirement : requirements_of(manifest)) {
        if (requirement.is_local()) paths.push_back(requirement.local_path(manifest.folder()));
    }
    return paths;
}

bool has_folder_index(const Manifest& manifest) {
    return std::ranges::any_of(indexes_of(manifest), [](const PythonIndex& index) {
        return index.url.starts_with("file:") || !contains(index.url, "://");
    });
}

void add_addresses(const fs::path& file, Strings& addresses) {
    static const RE2 k_address(R"(([a-z][a-z0-9+]*://[^\s"']+?)[;,]?(?:[\s"']|$))", RE2::Latin1);
    constexpr uint64_t k_largest_list = 1'000'000;
    if (std::error_code absent; fs::file_size(file, absent) > k_largest_list) return;
    const std::string text = read_file(file);
    re2::StringPiece rest(text);
    for (std::string address; RE2::FindAndConsume(&rest, k_address, &address);) addresses.push_back(address);
}

}  // namespace

std::vector<fs::path> local_folders(const Manifest& manifest) {
    std::vector<fs::path> paths = local_paths(manifest);
    std::erase_if(paths, [](const fs::path& path) { return !fs::is_directory(path); });
    return paths;
}

bool rests_on_local_files(const Manifest& manifest, const LockedPackages& packages) {
    return has_folder_index(manifest) || std::ranges::any_of(packages, [&](const LockedPackage& package) {
               if (!is_local(package)) return false;
               const fs::path path = fs::weakly_canonical(manifest.folder() / package.source);
               return std::ranges::count(local_paths(manifest), path) == 0 || has_built_requirements(path);
           });
}

Grounds grounds_of(const SourceContext& context, const LockedPackages& packages) {
    const PythonSpec python = context.manifest.python.value_or(PythonSpec());
    return {context,
            {context.manifest.profile, python.project, join(python.packages, "\n"), join(python.extras, ","),
             join(python.groups, ",")},
            packages};
}

bool is_in_doubt(const SourceContext& context, const Lock& lock) {
    const LockedPackages packages = lock.of(Ecosystem::pypi);
    if (packages.empty() || !rests_on_local_files(context.manifest, packages)) return false;
    const std::optional<FileStates> grounds = grounds_of(context, packages).remembered();
    return !grounds || !still_hold(*grounds);
}

Strings given_addresses(const Manifest& manifest, const LockedPackages& packages, const FileStates& grounds) {
    Strings addresses;
    for (const Requirement& requirement : requirements_of(manifest)) addresses.push_back(requirement.location);
    for (const std::string& constraint : manifest.python.value_or(PythonSpec()).constraints)
        addresses.push_back(Requirement::parse(constraint).location);
    for (const LockedPackage& package : packages) {
        if (is_local(package)) add_addresses(manifest.folder() / package.source / "pyproject.toml", addresses);
    }
    for (const auto& [path, state] : grounds) {
        if (contains({".txt", ".in", ".toml", ".cfg", ".py"}, fs::path(path).extension().native()))
            add_addresses(path, addresses);
    }
    return addresses;
}

Strings given_addresses(const SourceContext& context, const Lock& lock) {
    const LockedPackages packages = lock.of(Ecosystem::pypi);
    return given_addresses(context.manifest, packages,
                           grounds_of(context, packages).remembered().value_or(FileStates()));
}

}  // namespace fatwood::pypi
