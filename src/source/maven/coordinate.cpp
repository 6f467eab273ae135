#include "source/maven/coordinate.hpp"

#include <algorithm>

#include "base/url.hpp"
#include "os/process.hpp"
#include "source/addresses.hpp"

namespace fatwood::maven {
namespace {

constexpr size_t k_longest_file_name = 255;

bool is_made_of(std::string_view text, std::string_view extra) {
    return !contains(text, "..") && std::ranges::all_of(text, [&](unsigned char c) {
        return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' ||
               extra.find(static_cast<char>(c)) != extra.npos;
    });
}

bool is_range(std::string_view version) {
    return version.starts_with('[') || version.starts_with('(');
}

Strings parts_of(std::string_view text, const Target& target) {
    const std::string filled = replace_all(replace_all(text, "${scala}", target.scala), "${spark}", target.spark);
    if (contains(filled, "${")) {
        throw Error("'{}' holds an unknown variable", text)
            .with_hint("only ${scala} and ${spark} are filled in")
            .as_usage();
    }
    Strings parts = split(filled, ':');
    for (std::string& part : parts) part = std::string(trim(part));
    return parts;
}

// The ways in which Ivy and Maven say "the newest", as ranges.
std::string as_maven_version(const std::string& version) {
    if (contains({"latest.release", "latest.integration", "LATEST", "RELEASE", "+"}, version)) return "[0,)";
    if (version.ends_with(".+")) return fmt::format("[{}*]", version.substr(0, version.size() - 1));
    return replace_all(version, ", ", ",");
}

bool is_version(std::string_view version) {
    if (!is_range(version)) return is_made_of(version, "+~");
    return is_made_of(version, "+~[](),*") && (version.ends_with(']') || version.ends_with(')'));
}

}  // namespace

std::string Coordinate::name() const {
    return group + ":" + artifact + (classifier.empty() ? "" : ":" + classifier);
}

std::string Coordinate::text() const {
    if (!classifier.empty()) return fmt::format("{}:{}:{}:{}", group, artifact, version, classifier);
    return version.empty() ? name() : name() + ":" + version;
}

std::string Coordinate::file() const {
    return fmt::format("{}_{}-{}{}.jar", group, artifact, version, classifier.empty() ? "" : "-" + classifier);
}

bool Coordinate::can_change() const {
    return is_range(version) || version.ends_with("SNAPSHOT");
}

Coordinate parse_coordinate(std::string_view text, const Target& target) {
    Strings parts = parts_of(text, target);
    Error error("'{}' is not a Maven package", public_text(text));
    error.as_usage().with_hint("write group:artifact:version, or group:artifact:version:classifier");
    if (parts.size() > 3 && (parts[2] == "jar" || parts[2] == "pom")) {
        const Coordinate meant{parts[0], parts[1], parts.back(), parts.size() > 4 ? parts[3] : ""};
        throw error.with_hint(fmt::format("leave out the type: {}", meant.text()));
    }
    if (parts.size() < 2 || parts.size() > 4) {
        throw text.ends_with(".jar") ? error.with_hint("a jar on this machine goes in `jars`") : error;
    }
    parts.resize(4);
    Coordinate coordinate{parts[0], parts[1], as_maven_version(parts[2]), parts[3]};
    if (coordinate.group.empty() || coordinate.artifact.empty() || !is_made_of(coordinate.group, "") ||
        !is_made_of(coordinate.artifact, "") || !is_version(coordinate.version) ||
        !is_made_of(coordinate.classifier, "+") || coordinate.file().size() > k_longest_file_name) {
        throw error;
    }
    return coordinate;
}

Coordinate coordinate_of(std::string_view name, std::string_view version) {
    Strings parts = split(name, ':');
    parts.resize(3);
    return {parts[0], parts[1], std::string(version), parts[2]};
}

std::string parse_exclusion(std::string_view text, const Target& target) {
    Strings parts = parts_of(text, target);
    if (parts.size() == 1) parts.emplace_back("*");
    const auto is_pattern = [](const std::string& part) { return !part.empty() && is_made_of(part, "*"); };
    if (parts.size() != 2 || !std::ranges::all_of(parts, is_pattern)) {
        throw Error("'{}' cannot be excluded", text)
            .with_hint("write group:artifact with no version; * matches anything")
            .as_usage();
    }
    return join(parts, ":");
}

std::string parse_repository(std::string_view text, const fs::path& folder) {
    std::string address(trim(text));
    std::string id;
    if (const size_t end = address.find("::");
        end != address.npos && end > 0 && is_made_of(address.substr(0, end), "")) {
        id = address.substr(0, end + 2);
        address.erase(0, end + 2);
    }
    const std::string scheme = to_lower(split_once(address, ':').first);
    if (scheme == "http" || scheme == "https") {
        const std::string rest = address.substr(scheme.size());
        if (rest.starts_with("://") && rest.size() > 3 && split_words(rest).size() == 1) return id + scheme + rest;
    } else if (scheme == "file" || address.starts_with('/') || address.starts_with('.') || address.starts_with("~/")) {
        std::string path = scheme == "file" ? percent_decoded(split_once(address, ':').second) : address;
        if (path.starts_with("//")) path.erase(0, path.starts_with("//localhost/") ? 11 : 2);
        const fs::path place = path.starts_with("~/") ? variable("HOME") / fs::path(path.substr(2)) : folder / path;
        // Not file_url: Maven Resolver decodes each escape as one character, which garbles all but ASCII.
        return id + "file://" + replace_all(replace_all(place.lexically_normal().native(), "%", "%25"), " ", "%20");
    }
    throw Error("'{}' is not a Maven repository", public_text(text))
        .with_hint(
            "write an https://, http:// or file: URL; ID::URL takes the credentials of that server in settings.xml")
        .as_usage();
}

Strings split_list(std::string_view text) {
    Strings items{""};
    bool in_range = false;
    for (const char c : text) {
        if (c == '[' || c == '(') in_range = true;
        if (c == ']' || c == ')') in_range = false;
        if (c == ',' && !in_range) {
            items.emplace_back();
        } else {
            items.back() += c;
        }
    }
    for (std::string& item : items) item = std::string(trim(item));
    std::erase(items, "");
    return items;
}

}  // namespace fatwood::maven
