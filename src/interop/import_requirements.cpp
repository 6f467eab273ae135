#include <re2/re2.h>

#include <utility>

#include "interop/importers.hpp"
#include "interop/package_names.hpp"
#include "project/field.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

constexpr int k_deepest_include = 32;

struct Reading {
    Draft& draft;
    fs::path folder;
    bool holds_constraints = false;
    int depth = 0;
    bool has_noted_hashes = false;
};

void read_requirements_file(Reading reading, const fs::path& file);

// "-r x", "-rx" and "--requirement=x" give the same value.
std::pair<std::string, std::string> split_option(const std::string& line) {
    static const RE2 k_option(R"((--[\w-]+|-\w)[\s=]*(.*))");
    std::string option = line;
    std::string value;
    RE2::FullMatch(line, k_option, &option, &value);
    if (value.size() >= 2 && contains("\"'", value.substr(0, 1)) && value.back() == value.front()) {
        value = value.substr(1, value.size() - 2);
    }
    return {option, value};
}

void include(const Reading& reading, const std::string& name, bool holds_constraints, const std::string& where) {
    if (contains(name, "://")) {
        return reading.draft.note(where, name + " was not read; download it and pass it to --from");
    }
    const fs::path file = reading.folder / name;
    if (!fs::is_regular_file(file)) throw Error("the included file '{}' is not there", name).at(where).as_usage();
    if (reading.depth >= k_deepest_include) {
        throw Error("includes nest deeper than {} levels", k_deepest_include).at(where).as_usage();
    }
    read_requirements_file({reading.draft, {}, holds_constraints, reading.depth + 1}, file.lexically_normal());
}

// A bare URL may give its package's name the old way, in the fragment.
std::string with_name_from_fragment(std::string url) {
    static const RE2 k_egg(R"(([#&])egg=([\w.-]+(?:\[[^\]]*\])?)[^&\s;]*&?)");
    std::string mark;
    std::string name;
    if (!RE2::PartialMatch(url, k_egg, &mark, &name)) return url;
    RE2::Replace(&url, k_egg, mark);
    if (url.ends_with('#') || url.ends_with('&')) url.pop_back();
    return name + " @ " + url;
}

void read_requirement(const Reading& reading, std::string requirement, const std::string& where) {
    static const RE2 k_url(R"([a-z][a-z0-9+]*://\S+(?:\s*;.+)?)");
    // What `pip freeze` prints for a conda package: a folder on the machine that built it.
    static const RE2 k_conda_build(R"(([\w.-]+) @ file:///\S*_\d{10,}/work(?:/\S*)?)");
    if (std::string name; RE2::FullMatch(requirement, k_conda_build, &name)) {
        reading.draft.note(where, name + " came from conda, and has no version here; `conda list --export` gives one");
        requirement = name;
    } else if (is_local_requirement(requirement)) {
        const size_t path_end = std::min(requirement.find_first_of("[;"), requirement.size());
        requirement.replace(0, path_end,
                            reading.draft.path_to(reading.folder / trim(requirement.substr(0, path_end))) +
                                (requirement[path_end] == ';' ? " " : ""));
    } else if (RE2::FullMatch(requirement, k_url)) {
        requirement = with_name_from_fragment(requirement);
    } else if (!is_named_requirement(requirement)) {
        throw Error("'{}' is not a requirement", requirement.substr(0, 200))
            .at(where)
            .with_hint("write one a line, such as numpy, pandas>=2 or name @ URL; an exact version takes ==")
            .as_usage();
    }
    if (!reading.holds_constraints) return reading.draft.add_requirement(requirement, where);
    const std::string name = package_name(Ecosystem::pypi, requirement);
    if (name == "pyspark" || name == "py4j" || with_public_addresses(requirement) != requirement) {
        return reading.draft.note(where, fmt::format("the constraint {} was left out", requirement));
    }
    add_once(reading.draft.python().constraints, requirement);
}

void read_option(const Reading& reading, const std::string& line, const std::string& where) {
    static const StringMap k_uv_settings{{"-f", "UV_FIND_LINKS"},
                                         {"--find-links", "UV_FIND_LINKS"},
                                         {"--pre", "UV_PRERELEASE=allow"},
                                         {"--trusted-host", "UV_INSECURE_HOST"},
                                         {"--no-index", "no-index in uv.toml"},
                                         {"--no-binary", "no-binary in uv.toml"},
                                         {"--only-binary", "only-binary in uv.toml"}};
    const auto [option, value] = split_option(line);
    const auto is = [&](std::string_view brief, std::string_view full) { return option == brief || option == full; };
    const bool is_index = is("-i", "--index-url") || option == "--extra-index-url";
    const bool is_include = is("-r", "--requirement") || is("-c", "--constraint");
    if ((is_index || is_include || is("-e", "--editable")) && value.empty()) {
        throw Error("{} needs a value", option).at(where).as_usage();
    }
    if (is_include) return include(reading, value, is("-c", "--constraint"), where);
    if (is_index) return reading.draft.add_index(value, option != "--extra-index-url", where);
    if (is("-e", "--editable")) {
        reading.draft.note(where, value + " is shipped as a copy, which is made again when its files change");
        return read_requirement(reading, is_named_requirement(value) && !contains(value, "@") ? "./" + value : value,
                                where);
    }
    const std::string setting = value_or(k_uv_settings, option);
    reading.draft.note(where, fmt::format("`{}` was left out{}", line,
                                          setting.empty() ? "" : "; fatwood follows uv's own setting, " + setting));
}

void read_line(Reading& reading, std::string line, const std::string& where) {
    static const RE2 k_comment(R"((^|\s)#\C*)");
    static const RE2 k_hash(R"(\s+--hash[\s=]+\S+)");
    static const RE2 k_next_option(R"(\s(--[a-z].*))");
    RE2::Replace(&line, k_comment, "");
    if (RE2::GlobalReplace(&line, k_hash, "") > 0 && !std::exchange(reading.has_noted_hashes, true)) {
        reading.draft.note(where,
                           "this file's hashes were not copied; fatwood.lock records a SHA-256 for each file instead");
    }
    for (line = std::string(trim(line)); !line.empty();) {
        std::string rest;
        RE2::PartialMatch(line, k_next_option, &rest);
        const std::string first(trim(line.substr(0, line.size() - rest.size())));
        (first.starts_with('-') ? read_option(reading, first, where) : read_requirement(reading, first, where));
        line = rest;
    }
}

void read_requirements_file(Reading reading, const fs::path& file) {
    if (!reading.draft.start_reading(file, reading.holds_constraints ? "constraints" : "requirements")) return;
    reading.folder = file.parent_path();
    reading.draft.python();
    const std::string origin = shown_path(file);
    const Strings lines = split_lines(read_imported(file));
    for (size_t i = 0; i < lines.size(); ++i) {
        const std::string where = fmt::format("{}:{}", origin, i + 1);
        std::string line(trim(lines[i]));
        while (line.ends_with('\\') && !line.starts_with('#')) {
            line.pop_back();
            if (i + 1 < lines.size()) line += lines[++i];
            line.erase(line.find_last_not_of(" \t") + 1);
        }
        read_line(reading, line, where);
    }
}

}  // namespace

void import_requirements(Draft& draft, const fs::path& file) {
    read_requirements_file(
        {.draft = draft, .holds_constraints = to_lower(file.filename().native()).starts_with("constraints")}, file);
}

void import_requirement_line(Draft& draft, const std::string& line, const fs::path& folder, const std::string& where) {
    Reading reading{.draft = draft, .folder = folder};
    read_line(reading, line, where);
}

}  // namespace fatwood
