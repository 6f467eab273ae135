#include "source/pypi/answers.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "source/addresses.hpp"
#include "source/pypi/requirement.hpp"

namespace fatwood::pypi {
namespace {

std::string file_name_of(const Json& file) {
    if (!file["name"].is_null()) return file["name"].text();
    if (!file["path"].is_null()) return fs::path(file["path"].text()).filename();
    const std::string& url = file["url"].text();
    return percent_decoded(fs::path(url.substr(0, url.find_first_of("?#"))).filename().native());
}

// Among wheels that all fit, an installer prefers the newest platform, then the narrowest ABI, then the newest Python.
auto specificity(const Json& wheel) {
    static const RE2 k_glibc(R"(manylinux_2_(\d+))");
    const std::string name = file_name_of(wheel);
    int glibc = contains(name, "manylinux2014")   ? 17
                : contains(name, "manylinux2010") ? 12
                : contains(name, "linux")         ? 1
                                                  : 0;
    RE2::PartialMatch(name, k_glibc, &glibc);
    int python = 0;
    RE2::PartialMatch(name, R"(-cp3(\d+)-)", &python);
    const int abi = contains(name, "-none-") ? 0 : contains(name, "-abi3") ? 1 : 2;
    return std::tuple(abi, python, glibc, name);
}

const Json& chosen_file(const Json& entry, const LockedPackage* pin) {
    const Json::Array& wheels = entry["wheels"].items();
    if (wheels.empty()) return entry["sdist"];
    const auto pinned = std::ranges::find(wheels, pin == nullptr ? "" : pin->file, file_name_of);
    return pinned != wheels.end() ? *pinned : *std::ranges::max_element(wheels, {}, specificity);
}

void set_file(LockedPackage& package, const Json& file) {
    package.file = file_name_of(file);
    package.sha256 = file["hashes"]["sha256"].text();
    package.size = static_cast<uint64_t>(file["size"].integer());
}

void set_git(LockedPackage& package, const Json& vcs) {
    package.details["kind"] = "git";
    package.source = fmt::format("git+{}@{}", public_text(vcs["url"].text()), vcs["commit-id"].text());
    if (!vcs["requested-revision"].is_null()) package.details["revision"] = vcs["requested-revision"].text();
}

}  // namespace

LockedPackage package_from(const Json& entry, const fs::path& folder, const fs::path& base, const LockedPackage* pin) {
    LockedPackage package{
        .ecosystem = Ecosystem::pypi, .name = entry["name"].text(), .version = entry["version"].text()};
    const Json& local = entry["directory"].is_null() ? entry["archive"]["path"] : entry["directory"]["path"];
    if (!local.is_null()) {
        package.details["kind"] = "path";
        package.source = fs::weakly_canonical(folder / local.text()).lexically_relative(fs::weakly_canonical(base));
    } else if (!entry["vcs"].is_null()) {
        set_git(package, entry["vcs"]);
    } else if (!entry["archive"].is_null()) {
        package.details["kind"] = "url";
        package.source = public_text(entry["archive"]["url"].text());
        set_file(package, entry["archive"]);
    } else {
        set_file(package, chosen_file(entry, pin));
    }
    for (const char* kind : {"vcs", "archive"}) {
        if (const Json& part = entry[kind]["subdirectory"]; !part.is_null())
            package.details["subdirectory"] = part.text();
    }
    return package;
}

std::map<std::string, Annotation> parse_annotations(std::string_view text) {
    std::map<std::string, Annotation> annotations;
    Annotation* current = nullptr;
    for (const std::string& line : split_lines(text)) {
        Strings words = split_words(line);
        if (words.empty() || line.starts_with('#') || line.starts_with('-')) continue;
        if (words[0] != "#") {
            // "name==1.0", "name @ URL", or a bare URL whose name follows in no line that we need.
            const Requirement requirement = Requirement::parse(line);
            current = &annotations[requirement.name];
            current->location = requirement.location;
            continue;
        }
        const bool is_first = line.starts_with("    # via");
        words.erase(words.begin(), words.begin() + (is_first ? 2 : 1));
        if (current == nullptr || words.empty() || words[0] == "-c" || words[0] == "--override") continue;
        if (line.starts_with("    # from ")) {
            current->index = words.back();
        } else if (words.size() == 1 && !words[0].starts_with('(')) {
            current->wanted_by.push_back(words[0]);
        } else {
            current->requested = true;  // "-r FILE", or "project (FILE:group)"
        }
    }
    return annotations;
}

}  // namespace fatwood::pypi
