#pragma once

#include "base/json.hpp"
#include "project/manifest.hpp"

// What we read from the files of `[python] project` and of other local packages.
namespace fatwood::pypi {

// Empty where the manifest has no project.
fs::path project_folder(const Manifest& manifest);

// Null where the folder has no pyproject.toml.
Json read_pyproject(const fs::path& folder);

// Whether this is a folder whose requirements only its build backend can tell.
bool has_built_requirements(const fs::path& path);

// Changes when what the local folder or wheel itself states of its requirements does, and not when its code does.
std::string requirements_digest(const fs::path& path);

// The manifest's indexes, then the project's.
std::vector<PythonIndex> indexes_of(const Manifest& manifest);
// How the lock names an index.
std::string label_of(const PythonIndex& index);

struct Pin {
    std::string name, version, marker;
    std::string git, revision, commit;  // for a package from git
};

// What the uv.lock of the project, or of its workspace, holds.
std::vector<Pin> project_pins(const Manifest& manifest);

}  // namespace fatwood::pypi
