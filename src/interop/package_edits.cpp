#include "interop/package_edits.hpp"

#include <algorithm>
#include <array>

#include "interop/package_names.hpp"
#include "project/manifest_edit.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

struct PackageList {
    Ecosystem ecosystem;
    std::string_view table, key;

    Strings keys(const std::string& profile) const {
        Strings all{std::string(table), std::string(key)};
        if (!profile.empty()) all.insert(all.begin(), {"profile", profile});
        return all;
    }

    std::string name_of_entry(const std::string& entry) const {
        const bool is_path = key == "jars" || (ecosystem == Ecosystem::pypi && is_local_requirement(entry));
        if (is_path) return fs::path(entry).lexically_normal() / "";
        return package_name(ecosystem, entry);
    }
};

constexpr std::array k_lists{
    PackageList{Ecosystem::conda, "conda", "packages"}, PackageList{Ecosystem::pypi, "python", "packages"},
    PackageList{Ecosystem::maven, "maven", "packages"}, PackageList{Ecosystem::apt, "apt", "packages"},
    PackageList{Ecosystem::maven, "maven", "jars"}};

bool is_jar(const std::string& typed) {
    return to_lower(typed).ends_with(".jar");
}

// A package's name may end like this too, so the file must exist.
bool is_list_of_packages(const std::string& typed) {
    const std::string extension = to_lower(fs::path(typed).extension().native());
    return contains(Strings{".txt", ".in", ".yml", ".yaml"}, extension) && fs::exists(typed);
}

std::string from_manifest(const std::string& typed, const Manifest& manifest) {
    if (contains(typed, "://") || typed.starts_with('/') || !(is_jar(typed) || is_local_requirement(typed)))
        return typed;
    return relative_entry(typed, manifest.folder());
}

const PackageList& list_for(const std::string& typed, std::optional<Ecosystem> ecosystem) {
    if (!ecosystem && is_jar(typed)) return k_lists.back();
    if (!ecosystem && is_list_of_packages(typed)) {
        throw Error("'{}' looks like a list of packages, and not like one package", typed)
            .with_hint("`fatwood init --from` reads such files; pass --pypi if it is a package's name")
            .as_usage();
    }
    if (!ecosystem && is_maven_coordinate(typed)) ecosystem = Ecosystem::maven;
    const bool is_python = is_named_requirement(typed) || is_local_requirement(typed) || contains(typed, "://");
    if (!ecosystem && !is_python) {
        const bool is_conda = contains(typed, "::") || !contains(typed, ":");
        throw Error("'{}' is neither a Python requirement nor a Maven coordinate", typed)
            .with_hint(is_conda ? "write numpy==2.1 for PyPI, or pass --conda or --apt for a package of theirs"
                                : "a Maven package needs its version: group:artifact:version")
            .as_usage();
    }
    return *std::ranges::find(k_lists, ecosystem.value_or(Ecosystem::pypi), &PackageList::ecosystem);
}

std::string marker_of(const std::string& entry) {
    return join(split_words(split_once(entry, ';').second), "");
}

// A Maven package answers to its artifact alone, and to its builds for other Scala versions.
bool answers_to(const PackageList& list, const std::string& entry, const std::string& typed) {
    const std::string name = list.name_of_entry(std::string(trim(entry)));
    if (name == list.name_of_entry(typed)) return true;
    if (list.key == "jars") return fs::path(entry).filename() == typed;
    if (list.ecosystem != Ecosystem::maven) return false;
    std::string pattern = name;
    for (const char* suffix : {"_${scala}", "_2.12", "_2.13"}) pattern = replace_all(pattern, suffix, "_2.*");
    return matches_wildcard(pattern, list.name_of_entry(typed)) ||
           matches_wildcard(split_once(pattern, ':').second, typed);
}

Error not_listed(const std::string& text, const Manifest& manifest, const std::string& typed) {
    Error error("'{}' is not among the packages of {}", typed,
                manifest.profile.empty() ? manifest.path.filename().native() : "[profile." + manifest.profile + "]");
    Strings names;
    for (const PackageList& list : k_lists) {
        for (const std::string& entry : list_items(text, list.keys(""))) {
            if (answers_to(list, entry, typed)) {
                return error
                    .with_hint(fmt::format("it is in [{}]; leave out {}", list.table,
                                           manifest.profile.empty() ? "the option" : "--profile"))
                    .as_usage();
            }
            names.push_back(list.name_of_entry(entry));
        }
    }
    const auto guess = nearest(typed, names);
    return error
        .with_hint(
            guess ? fmt::format("did you mean '{}'?", *guess)
                  : fmt::format("if another package brings it in, `fatwood why {}` says which", shell_quote(typed)))
        .as_usage();
}

}  // namespace

std::string with_package(const std::string& text, const Manifest& manifest, const std::string& untrimmed,
                         std::optional<Ecosystem> ecosystem) {
    const std::string typed(trim(untrimmed));
    if (const std::string shown = with_public_addresses(typed); shown != typed) {
        throw Error("{} holds credentials, which would be saved in the manifest", shown)
            .with_hint("leave them out, and keep them in ~/.netrc or with git's credential helper")
            .as_usage();
    }
    const PackageList& list = list_for(typed, ecosystem);
    const bool may_be_path = list.ecosystem == Ecosystem::pypi || list.key == "jars";
    const std::string entry = may_be_path ? from_manifest(typed, manifest) : typed;
    const Strings keys = list.keys(manifest.profile);
    const Strings entries = list_items(text, keys);
    for (size_t i = 0; i < entries.size(); ++i) {
        if (!answers_to(list, entries[i], entry) || marker_of(entries[i]) != marker_of(entry)) continue;
        // A bare name asks for nothing that the entry does not give, and its version limits are worth keeping.
        const bool is_bare = entry.find_first_of(" =<>!~[@:;") == entry.npos;
        return is_bare ? text : with_item_replaced(text, keys, i, entry);
    }
    return with_item_added(text, keys, entry);
}

std::string without_package(const std::string& text, const Manifest& manifest, const std::string& untrimmed,
                            std::optional<Ecosystem> ecosystem) {
    const std::string typed(trim(untrimmed));
    const std::string relative = from_manifest(typed, manifest);
    std::string edited = text;
    Strings tables;
    for (const PackageList& list : k_lists) {
        if (ecosystem && list.ecosystem != *ecosystem) continue;
        const Strings keys = list.keys(manifest.profile);
        const Strings entries = list_items(text, keys);
        for (size_t i = entries.size(); i-- > 0;) {
            if (!answers_to(list, entries[i], typed) && !answers_to(list, entries[i], relative)) continue;
            edited = with_item_removed(edited, keys, i);
            add_once(tables, fmt::format("[{}]", list.table));
        }
    }
    if (tables.empty()) throw not_listed(text, manifest, typed);
    if (tables.size() > 1) {
        throw Error("'{}' is in {}", typed, join(tables, " and "))
            .with_hint("say which with --pypi, --conda or --apt")
            .as_usage();
    }
    return edited;
}

}  // namespace fatwood
