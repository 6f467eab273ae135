#include "source/maven/rebuilds.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/url.hpp"
#include "source/grounds.hpp"
#include "source/maven/coordinate.hpp"
#include "source/maven/maven.hpp"

namespace fatwood::maven {
namespace {

using Folders = std::vector<fs::path>;

// Stands among the files for what only a server can tell.
constexpr const char* k_server = "/";

std::string base_version(std::string version) {
    static const RE2 k_date(R"(\d{8}\.\d{6}-\d+$)");
    RE2::Replace(&version, k_date, "SNAPSHOT");
    return version;
}

bool is_snapshot(const LockedPackage& package) {
    return base_version(package.version).ends_with("SNAPSHOT");
}

void add_if_folder(const std::string& url, Folders& folders) {
    static const RE2 k_folder(R"((?:[\w.-]+::)?file:(?://)?(/.*))");
    if (std::string path; RE2::FullMatch(url, k_folder, &path)) folders.emplace_back(percent_decoded(path));
}

Folders folder_repositories(const Manifest& manifest) {
    Folders folders;
    for (const std::string& text : manifest.maven.repositories)
        add_if_folder(parse_repository(text, manifest.folder()), folders);
    return folders;
}

fs::path home_in(const fs::path& repository, const LockedPackage& package) {
    const Coordinate coordinate = coordinate_of(package.name, package.version);
    return repository / replace_all(coordinate.group, ".", "/") / coordinate.artifact / base_version(package.version);
}

// The folders of its version, in those repositories that have one.
Folders homes_of(const LockedPackage& package, const Folders& repositories) {
    Folders homes;
    if (is_local(package) || !package.is_shipped()) return homes;
    for (const fs::path& repository : repositories) {
        std::error_code unreadable;
        if (fs::is_directory(home_in(repository, package), unreadable)) homes.push_back(home_in(repository, package));
    }
    return homes;
}

// Its name does not say which build it is.
bool is_undated(const LockedPackage& package) {
    return package.is_shipped() && package.version.ends_with("SNAPSHOT");
}

Grounds grounds_of(const SourceContext& context, const LockedPackages& packages) {
    const MavenSpec& maven = context.manifest.maven;
    return {context, {join(maven.packages, " "), join(maven.repositories, " "), join(maven.exclude, " ")}, packages};
}

bool has_other_bytes(const SourceContext& context, const LockedPackage& package, const fs::path& home) {
    const Coordinate coordinate = coordinate_of(package.name, package.version);
    return !package.sha256.empty() &&
           is_replaced(context, home / coordinate.file().substr(coordinate.group.size() + 1), package.sha256);
}

}  // namespace

bool is_snapshot_in_a_folder(const Manifest& manifest, const LockedPackage& package) {
    return is_snapshot(package) && !homes_of(package, folder_repositories(manifest)).empty();
}

void remember_builds(const SourceContext& context, const LockedPackages& packages, const Json& repositories) {
    Folders folders;
    for (const Json& repository : repositories.items()) add_if_folder(repository["url"].text(), folders);
    FileStates states;
    for (const LockedPackage& package : packages) {
        const Folders homes = homes_of(package, folders);
        if (homes.empty() && is_undated(package)) states[k_server] = k_unknown_state;
        // The next build may go to a folder that has had none.
        for (const fs::path& folder : is_snapshot(package) ? folders : Folders())
            states[home_in(folder, package)] = state_of(home_in(folder, package));
        for (const fs::path& home : homes) {
            states[home] = state_of_listing(home);
            for (const fs::path& file : list_folder(home)) {
                if (contains({".jar", ".pom", ".xml"}, file.extension().native())) states[file] = state_of(file);
            }
        }
    }
    const Grounds grounds = grounds_of(context, packages);
    if (!states.empty() || grounds.remembered()) grounds.remember(states);
}

bool is_in_doubt(const SourceContext& context, const Lock& lock) {
    const LockedPackages packages = lock.of(Ecosystem::maven);
    if (packages.empty()) return false;
    const bool is_online = context.network == Network::online;
    if (std::optional<FileStates> states = grounds_of(context, packages).remembered()) {
        if (!is_online) states->erase(k_server);
        return !still_hold(*states);
    }
    const Folders folders = folder_repositories(context.manifest);
    return std::ranges::any_of(packages, [&](const LockedPackage& package) {
        const Folders homes = homes_of(package, folders);
        if (homes.empty()) return is_online && is_undated(package);
        return is_snapshot(package) || has_other_bytes(context, package, homes.front());
    });
}

}  // namespace fatwood::maven
