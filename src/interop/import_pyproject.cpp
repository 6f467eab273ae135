#include "base/files.hpp"
#include "interop/importers.hpp"
#include "project/field.hpp"

namespace fatwood {
namespace {

void note_choices(Draft& draft, const Json& table, std::string_view key, const std::string& origin) {
    Strings names;
    for (const auto& [name, requirements] : table.members()) names.push_back(name);
    if (names.empty()) return;
    draft.note(origin,
               fmt::format("its {0} ({1}) are not shipped unless [python] {0} lists them", key, join(names, ", ")));
}

// With nothing to build it with, a project is only a list of requirements.
bool is_installable(const Json& pyproject, const fs::path& file) {
    const Json& is_package = pyproject["tool"]["uv"]["package"];
    if (file.filename() != "pyproject.toml" || !(is_package.is_null() || is_package.boolean())) return false;
    return !pyproject["build-system"].is_null() || is_package.boolean() ||
           fs::exists(file.parent_path() / "setup.py") || !pyproject["tool"]["uv"].is_null() ||
           fs::exists(file.parent_path() / "uv.lock");
}

}  // namespace

void import_pyproject(Draft& draft, const fs::path& file) {
    const std::string origin = shown_path(file);
    const Json pyproject = to_json(parse_toml(read_imported(file), origin));
    const Json& project = pyproject["project"];
    if (project.is_null() && pyproject["build-system"].is_null()) {
        throw Error("it has neither [project] nor [build-system], so it describes no Python project")
            .at(origin)
            .as_usage();
    }
    if (project["requires-python"].is_string())
        draft.python_limits.emplace_back(project["requires-python"].text(), origin);
    // In Poetry's own table, ^3.10 allows every later Python 3, and ~3.10 only that series.
    if (const Json& poetry = pyproject["tool"]["poetry"]["dependencies"]["python"]; poetry.is_string())
        draft.python_limits.emplace_back(replace_all(poetry.text(), "^", ">="), origin);
    const std::string folder = draft.path_to(fs::absolute(file).parent_path());
    if (!is_installable(pyproject, file)) {
        for (const std::string& line : project["dependencies"].strings())
            import_requirement_line(draft, line, file.parent_path(), origin);
        draft.python();
        if (contains(project["dynamic"].strings(), "dependencies"))
            draft.note(origin, "its dependencies are dynamic, and were not read; pass their file to --from");
        draft.note(origin,
                   "only its dependencies were taken; with a [build-system], [python] project ships its code too");
    } else if (draft.python().project.empty()) {
        draft.python().project = folder;
    } else {
        draft.add_requirement(folder, origin);
    }
    note_choices(draft, project["optional-dependencies"], "extras", origin);
    note_choices(draft, pyproject["dependency-groups"], "groups", origin);
    Strings unread{"poetry.lock", "pdm.lock"};
    if (draft.python().project != folder) unread.emplace_back("uv.lock");
    for (const std::string& foreign : unread) {
        if (fs::exists(file.parent_path() / foreign)) {
            draft.note(origin, fmt::format("the pins in {} were not read; export them as constraints.txt to keep them",
                                           foreign));
        }
    }
}

}  // namespace fatwood
