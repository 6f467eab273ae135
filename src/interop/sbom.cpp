#include "interop/sbom.hpp"

#include <set>

#include "base/digest.hpp"
#include "version.hpp"

namespace fatwood {
namespace {

constexpr const char* k_root = "environment";

std::string percent_encoded(std::string_view text) {
    std::string encoded;
    for (const unsigned char c : text) {
        const bool is_plain = std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || c == '~' || c == ':';
        encoded += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
    return encoded;
}

// What runs, which for a package that the cluster has is the cluster's copy.
const std::string& version_in_use(const LockedPackage& package) {
    return package.supplied.find_first_of("0123456789") == std::string::npos ? package.version : package.supplied;
}

bool is_local(const LockedPackage& package) {
    const std::string kind = value_or(package.details, "kind");
    return kind == "path" || kind == "project" || (package.ecosystem == Ecosystem::maven && !package.source.empty());
}

std::string package_url(const LockedPackage& package, const Target& target) {
    Strings path{std::string(name_of(package.ecosystem)), package.name};
    StringMap qualifiers;
    const std::string kind = value_or(package.details, "kind");
    if (package.ecosystem == Ecosystem::conda) {
        qualifiers = {{"build", value_or(package.details, "build")},
                      {"channel", package.source},
                      {"subdir", value_or(package.details, "subdir")},
                      {"type", package.file.ends_with(".conda") ? "conda" : "tar.bz2"}};
    } else if (package.ecosystem == Ecosystem::pypi) {
        qualifiers[kind == "git"   ? "vcs_url"
                   : kind == "url" ? "download_url"
                                   : "file_name"] = kind.empty() ? package.file : package.source;
    } else if (package.ecosystem == Ecosystem::maven) {
        const auto [group, rest] = split_once(package.name, ':');
        const auto [artifact, classifier] = split_once(rest, ':');
        path = {"maven", group, artifact};
        qualifiers["classifier"] = classifier;
    } else {
        path = {"deb", target.os.empty() ? "debian" : split_once(target.os, '-').first, package.name};
        const std::string stem = fs::path(package.file).stem();
        qualifiers = {{"arch", stem.substr(stem.rfind('_') + 1)}, {"distro", target.os}};
    }
    for (std::string& part : path) part = percent_encoded(part);
    Strings pairs;
    for (const auto& [key, value] : qualifiers) {
        if (!value.empty()) pairs.push_back(key + "=" + percent_encoded(value));
    }
    const std::string& version = version_in_use(package);
    return fmt::format("pkg:{}{}{}", join(path, "/"), version.empty() ? "" : "@" + percent_encoded(version),
                       pairs.empty() ? "" : "?" + join(pairs, "&"));
}

Json property(const char* name, const std::string& value) {
    return Json::object({{"name", name}, {"value", value}});
}

Json component(const LockedPackage& package, const Target& target) {
    Json json = Json::object({{"type", "library"}, {"bom-ref", package.key()}, {"name", package.name}});
    if (package.ecosystem == Ecosystem::maven && !is_local(package)) {
        const Strings parts = split(package.name, ':');
        json.set("group", parts.front()).set("name", parts.at(std::min<size_t>(1, parts.size() - 1)));
    }
    if (!version_in_use(package).empty()) json.set("version", version_in_use(package));
    // A scanner would take the user's own code for a public package of the same name.
    if (!is_local(package)) json.set("purl", package_url(package, target));
    if (!package.sha256.empty() && package.is_shipped()) {
        json.set("hashes", Json::array({Json::object({{"alg", "SHA-256"}, {"content", package.sha256}})}));
    }
    return json.set("properties",
                    Json::array({property("fatwood:supplied-by", package.is_shipped() ? "fatwood" : "cluster")}));
}

// A UUID of version 8, which is the kind that a program derives in its own way.
std::string serial_number(const Digest& digest) {
    const std::string hex = digest.hex();
    return fmt::format("urn:uuid:{}-{}-8{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3),
                       hex.substr(15, 3), hex.substr(18, 12));
}

Json edges(const std::string& from, const std::set<std::string>& to) {
    return Json::object({{"ref", from}, {"dependsOn", Strings(to.begin(), to.end())}});
}

}  // namespace

Json bill_of_materials(const Lock& lock, const Target& target, const std::string& name) {
    std::set<std::string> known;
    std::set<std::string> requested;
    for (const LockedPackage& package : lock.packages) {
        known.insert(package.key());
        if (package.requested) requested.insert(package.key());
    }
    Json components = Json::array();
    Json dependencies = Json::array({edges(k_root, requested)});
    for (const LockedPackage& package : lock.packages) {
        components.push(component(package, target));
        std::set<std::string> needed(package.dependencies.begin(), package.dependencies.end());
        std::erase_if(needed, [&](const std::string& key) { return !known.contains(key); });
        dependencies.push(edges(package.key(), needed));
    }
    const Json tool = Json::object({{"type", "application"}, {"name", "fatwood"}, {"version", k_release}});
    const Json metadata =
        Json::object({{"tools", Json::object({{"components", Json::array({tool})}})},
                      {"component", Json::object({{"type", "application"}, {"bom-ref", k_root}, {"name", name}})},
                      {"properties", Json::array({property("fatwood:target", target.name)})}});
    return Json::object({{"bomFormat", "CycloneDX"},
                         {"specVersion", "1.6"},
                         {"serialNumber", serial_number(digest_of_fields({name, target.name, format_lock(lock)}))},
                         {"version", 1},
                         {"metadata", metadata},
                         {"components", components},
                         {"dependencies", dependencies}});
}

}  // namespace fatwood
