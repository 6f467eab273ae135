#include "source/pypi/local/own_code.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "source/pypi/installed.hpp"
#include "source/pypi/project.hpp"
#include "source/pypi/uv.hpp"

namespace fatwood::pypi {
namespace {

// Raise this when a remembered layout would mean something else.
constexpr std::string_view k_recipe = "2";

struct Project {
    const LocalTree& tree;
    std::string site_packages;  // with a final slash
    std::string variables;
};

// What a build backend made of a project.
struct Layout {
    StringMap copies;   // path in the environment to path in the project
    StringMap made;     // metadata and scripts, with their text
    Strings versioned;  // copies that hold the version, from which the metadata may have been made
    FileStates reads;   // all else that the backend read
};

// uv calls such a project an application: it has dependencies, but nothing says how to build it.
bool is_unpackaged(const fs::path& folder) {
    const Json pyproject = read_pyproject(folder);
    if (const Json& package = pyproject["tool"]["uv"]["package"]; !package.is_null()) return !package.boolean();
    return pyproject["build-system"].is_null() && pyproject["tool"]["setuptools"].is_null() &&
           !fs::exists(folder / "setup.py") && !fs::exists(folder / "setup.cfg");
}

// All of src/; or without one, the modules and packages at the top.
LocalBuild plain_build(const Project& project) {
    const LocalTree& tree = project.tree;
    const bool has_src = tree.folders.contains("src") && !tree.files.contains("src/__init__.py");
    const auto place_of = [&](const std::string& path) -> std::string {
        const auto [top, rest] = split_once(path, '/');
        if (has_src) return top == "src" ? rest : "";
        const bool is_importable = rest.empty() ? top.ends_with(".py") && !top.starts_with('.')
                                                : top != "tests" && tree.files.contains(top + "/__init__.py");
        return is_importable ? path : "";
    };
    LocalBuild build;
    for (const auto& [path, state] : tree.files) {
        if (const std::string place = place_of(path); !place.empty())
            build.files.push_back(input_from_disk(fs::canonical(tree.folder / path), project.site_packages + place));
    }
    return build;
}

// The one file of the project that `file` is a copy of.
std::optional<std::string> origin_of(const LayerInput& file, const Project& project,
                                     const std::multimap<std::string, std::string>& by_name) {
    if (file.source.empty() || !file.path.starts_with(project.site_packages)) return std::nullopt;
    const std::string ending = "/" + file.path.substr(project.site_packages.size());
    const Digest content = Digest::of_file(file.source);
    Strings origins;
    const auto [first, last] = by_name.equal_range(fs::path(file.path).filename());
    for (auto entry = first; entry != last; ++entry) {
        const std::string& path = entry->second;
        if (("/" + path).ends_with(ending) && Digest::of_file(project.tree.folder / path) == content)
            origins.push_back(path);
    }
    return origins.size() == 1 ? std::optional(origins[0]) : std::nullopt;
}

// Nothing where the backend compiled or generated code.
std::optional<Layout> layout_of(const LocalBuild& build, const Project& project) {
    static const RE2 k_metadata(R"(.*/site-packages/[^/]+-([^/-]+)\.dist-info/.*)");
    static const RE2 k_hash_and_size(R"((?m),[^,\n]*,\d*$)");
    std::multimap<std::string, std::string> by_name;
    for (const auto& [path, stamp] : project.tree.files) by_name.emplace(fs::path(path).filename(), path);
    Layout layout;
    std::string version;
    for (const LayerInput& file : build.files) {
        const bool is_entry_point = file.relocation == Relocation::text && contains(file.content, "sys.exit(") &&
                                    !by_name.contains(fs::path(file.path).filename());
        if (is_entry_point || RE2::FullMatch(file.path, k_metadata, &version)) {
            std::string& text = layout.made[file.path] = file.source.empty() ? file.content : read_file(file.source);
            if (file.path.ends_with("/RECORD")) RE2::GlobalReplace(&text, k_hash_and_size, ",,");
        } else if (const std::optional<std::string> origin = origin_of(file, project, by_name)) {
            layout.copies[file.path] = *origin;
        } else {
            return std::nullopt;
        }
    }
    std::set<std::string> copied;  // by their states, as links give a file several paths
    for (const auto& [path, origin] : layout.copies) {
        copied.insert(project.tree.files.at(origin));
        if (contains(MappedFile(project.tree.folder / origin).bytes(), version)) layout.versioned.push_back(origin);
    }
    layout.reads = project.tree.states_beyond(build.reads, true);
    std::erase_if(layout.reads, [&](const auto& read) { return copied.contains(read.second); });
    return layout;
}

// Covers whatever could make the backend decide otherwise: its settings, and which files there are to choose from.
std::string conditions_of(const Layout& layout, const Project& project) {
    static const RE2 k_settings(
        R"((?i)(pyproject|setup|manifest|readme|licen[cs]e|version|hatch|pdm|build|\.gitignore)[^/]*)");
    std::set<fs::path> shipped_folders;
    for (const auto& [path, origin] : layout.copies) shipped_folders.insert(fs::path(origin).parent_path());
    shipped_folders.erase("");
    std::string description = project.variables;
    for (const auto& [path, stamp] : project.tree.files) {
        bool is_candidate = path.ends_with(".py");
        for (fs::path up = fs::path(path).parent_path(); !is_candidate && !up.empty(); up = up.parent_path()) {
            is_candidate = shipped_folders.contains(up);
        }
        const bool is_setting = RE2::FullMatch(path, k_settings) || contains(layout.versioned, path);
        if (is_setting || is_candidate) description += fmt::format("{1}{0}{2}{0}", '\0', path, is_setting ? stamp : "");
    }
    return Digest::of(description).hex();
}

std::optional<Layout> remembered_layout(const fs::path& path, const Project& project) {
    try {
        const Json saved = Json::parse(read_file_if_present(path).value_or("{}"), path.native());
        Layout layout{saved["copies"].string_map(), saved["made"].string_map(), saved["versioned"].strings(),
                      saved["reads"].string_map()};
        if (saved["conditions"].text() == conditions_of(layout, project) && still_hold(layout.reads)) return layout;
    } catch (const Error&) {
        fs::remove(path);  // damage is a miss
    }
    return std::nullopt;
}

LocalBuild build_from(const Layout& layout, const Project& project) {
    std::vector<LayerInput> files;
    for (const auto& [path, origin] : layout.copies)
        files.push_back(input_from_disk(fs::canonical(project.tree.folder / origin), path));
    for (const auto& [path, text] : layout.made) {
        LayerInput& file = files.emplace_back(LayerInput{.path = path, .content = text});
        if (path.starts_with(project.site_packages)) continue;
        file.kind = EntryKind::executable;
        file.relocation = Relocation::text;
        file.placeholder = k_prefix_placeholder;
    }
    return {std::move(files), {.states = layout.reads}};
}

}  // namespace

LocalBuild build_own_code(const SourceContext& context, const LocalTree& tree, const std::string& python_version,
                          const std::string& variables, const std::function<LocalBuild()>& install) {
    const Project project{tree, site_packages(python_version) + "/", variables};
    if (is_unpackaged(tree.folder)) return plain_build(project);

    const fs::path memory =
        cache_folder(context) / "layouts" / digest_of_fields({k_recipe, tree.folder.native(), python_version}).hex();
    if (const std::optional<Layout> layout = remembered_layout(memory, project)) return build_from(*layout, project);

    context.reporter.status("Building the project");
    LocalBuild built = install();
    const std::optional<Layout> layout = layout_of(built, project);
    if (!layout) return built;
    const Json saved = Json::object({{"conditions", conditions_of(*layout, project)},
                                     {"copies", layout->copies},
                                     {"made", layout->made},
                                     {"versioned", layout->versioned},
                                     {"reads", layout->reads}});
    replace_file(memory, saved.dump(), Durability::survives_kill);
    return build_from(*layout, project);
}

}  // namespace fatwood::pypi
