#include "source/pypi/requirement.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "source/addresses.hpp"
#include "source/pypi/pypi.hpp"

namespace fatwood::pypi {
namespace {

std::string location_from(const StringMap& source) {
    std::string location = value_or(source, "url", value_or(source, "path"));
    if (const std::string git = value_or(source, "git"); !git.empty()) {
        location = git.starts_with("git+") ? git : "git+" + git;
        const std::string revision = value_or(source, "rev", value_or(source, "tag", value_or(source, "branch")));
        if (!revision.empty()) location += "@" + revision;
    }
    const std::string subdirectory = value_or(source, "subdirectory");
    return subdirectory.empty() ? location : location + "#subdirectory=" + subdirectory;
}

// For a repository, whose revision the lock has replaced with a commit.
std::string with_login(const std::string& url, const Strings& given) {
    static const RE2 k_login("://([^/]*@)([^@#?]+)");
    for (const std::string& address : given) {
        std::string login;
        std::string place;
        if (RE2::PartialMatch(address, k_login, &login, &place) && contains(url, "://" + place))
            return replace_all(url, "://" + place, "://" + login + place);
    }
    return url;
}

// uv spells an address in its own way, and may blot out a part of its query, so the place alone is the second best.
std::string as_given(const std::string& url, const Strings& given) {
    for (const char* ends : {"#", "?#"}) {
        const auto plain = [&](const std::string& address) {
            return to_lower(percent_decoded(public_text(address.substr(0, address.find_first_of(ends)))));
        };
        const auto found = std::ranges::find(given, plain(url), plain);
        if (found != given.end()) return split_once(*found, '#').first;
    }
    return url;
}

}  // namespace

std::string normal_name(std::string_view name) {
    static const RE2 k_separators("[-_.]+");
    std::string normal = to_lower(name);
    RE2::GlobalReplace(&normal, k_separators, "-");
    return normal;
}

Requirement Requirement::parse(std::string_view text) {
    static const RE2 k_named(R"(([A-Za-z0-9][\w.-]*)\s*(\[[^\]]*\])?\s*([<>=!~(][^;]*)?(?:;\s*(.*))?)");
    static const RE2 k_located(
        R"((?:([A-Za-z0-9][\w.-]*)\s*(\[[^\]]*\])?\s*@\s*)?(.+?)(\[[^\]]*\])?(?:\s*;\s+(.*)|\s+;(.*))?)");
    static const RE2 k_archive(R"(.*\.(whl|zip|tar\.gz))");
    const std::string typed(trim(text));
    // In a requirements file these would be options, or further lines.
    if (typed.starts_with('-') || typed.find_first_of("\r\n") != typed.npos || contains(typed, " --")) {
        throw Error("'{}' is not a Python requirement", public_text(typed))
            .with_hint("write a name, a URL or a path; indexes go in [[python.index]]")
            .as_usage();
    }
    Requirement result;
    if (!RE2::FullMatch(typed, k_named, &result.name, &result.extras, &result.versions, &result.marker) ||
        RE2::FullMatch(result.name, k_archive)) {
        std::string late_extras;
        std::string spaced_marker;
        result = {};
        RE2::FullMatch(typed, k_located, &result.name, &result.extras, &result.location, &late_extras, &result.marker,
                       &spaced_marker);
        result.extras += late_extras;
        result.marker += spaced_marker;
    }
    result.name = normal_name(result.name);
    result.versions = join(split_words(result.versions), "");
    return result;
}

bool Requirement::is_local() const {
    return !location.empty() && (location.starts_with("file:") || !contains(location, "://"));
}

fs::path Requirement::local_path(const fs::path& base) const {
    return fs::weakly_canonical(base / without_file_scheme(location));
}

std::string Requirement::line(const fs::path& base) const {
    const std::string url = is_local() ? file_url(local_path(base)) : location;
    const std::string head = url.empty()    ? name + extras + versions
                             : name.empty() ? url + extras
                                            : name + extras + " @ " + url;
    return marker.empty() ? head : head + " ; " + marker;
}

std::vector<Requirement> requirements_of(const Manifest& manifest) {
    std::vector<Requirement> requirements;
    if (!manifest.python) return requirements;
    for (const std::string& text : manifest.python->packages) requirements.push_back(Requirement::parse(text));
    for (const auto& [name, source] : manifest.python->sources) {
        const auto listed = std::ranges::find(requirements, normal_name(name), &Requirement::name);
        if (listed == requirements.end()) {
            throw Error("[python.sources] has '{}', which is not among the packages", name)
                .at(manifest.path.filename())
                .with_hint("add it to `packages` in [python]")
                .as_usage();
        }
        if (source.contains("index")) continue;
        Requirement located = *listed;
        located.location = location_from(source);
        located.versions.clear();
        if (const std::string marker = value_or(source, "marker"); !marker.empty()) {
            located.marker = located.marker.empty() ? marker : fmt::format("({}) and ({})", located.marker, marker);
        }
        requirements.push_back(std::move(located));
    }
    return requirements;
}

std::string location_of(const Manifest& manifest, const LockedPackage& package, const Strings& given) {
    if (!contains(package.source, "://")) return file_url(fs::weakly_canonical(manifest.folder() / package.source));
    const bool is_git = value_or(package.details, "kind") == "git";
    const std::string url = is_git ? with_login(package.source, given) : as_given(package.source, given);
    const std::string subdirectory = value_or(package.details, "subdirectory");
    return subdirectory.empty() ? url : url + "#subdirectory=" + subdirectory;
}

}  // namespace fatwood::pypi
