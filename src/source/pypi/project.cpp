#include "source/pypi/project.hpp"

#include <re2/re2.h>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "binary/zip.hpp"
#include "project/toml.hpp"
#include "source/addresses.hpp"
#include "source/pypi/requirement.hpp"

namespace fatwood::pypi {
namespace {

constexpr size_t k_largest_metadata = 16'000'000;

Json read_toml(const fs::path& path) {
    return fs::exists(path) ? to_json(parse_toml(read_text_file(path), path.filename())) : Json();
}

std::string wheel_requirements(const fs::path& path) {
    const MappedFile file(path);
    const ZipReader zip(file.bytes());
    std::string requirements;
    for (const ZipEntry& entry : zip.entries()) {
        if (!entry.name.ends_with(".dist-info/METADATA")) continue;
        for (const std::string& line : split_lines(zip.read(entry, k_largest_metadata))) {
            if (line.starts_with("Requires-")) requirements += line;
        }
    }
    return requirements;
}

bool leaves_requirements_open(const Json& project) {
    const Strings dynamic = project["dynamic"].strings();
    return project.is_null() || contains(dynamic, "dependencies") || contains(dynamic, "optional-dependencies");
}

std::string folder_requirements(const fs::path& folder) {
    const Json pyproject = read_pyproject(folder);
    const Json& project = pyproject["project"];
    Json facts = Json::array({pyproject["dependency-groups"], pyproject["tool"]["uv"]});
    for (const char* key : {"name", "version", "requires-python", "dependencies", "optional-dependencies"}) {
        facts.push(project[key]);
    }
    if (leaves_requirements_open(project)) {
        facts.push(pyproject["tool"]);
        for (const char* name : {"setup.py", "setup.cfg", "requirements.txt"}) {
            facts.push(normalise_text(read_file_if_present(folder / name).value_or("")));
        }
    }
    return facts.dump();
}

fs::path uv_lock_of(const fs::path& project) {
    for (fs::path folder = project; folder.has_relative_path(); folder = folder.parent_path()) {
        if (!fs::exists(folder / "uv.lock")) continue;
        if (folder == project || !read_pyproject(folder)["tool"]["uv"]["workspace"].is_null())
            return folder / "uv.lock";
    }
    return {};
}

}  // namespace

fs::path project_folder(const Manifest& manifest) {
    if (!manifest.python || manifest.python->project.empty()) return {};
    fs::path folder = fs::weakly_canonical(manifest.folder() / manifest.python->project);
    if (folder.filename() == "pyproject.toml") folder = folder.parent_path();
    if (!fs::exists(folder / "pyproject.toml") && !fs::exists(folder / "setup.py")) {
        throw Error("the project '{}' has no pyproject.toml", manifest.python->project)
            .at(manifest.path.filename())
            .with_hint("`project` in [python] is the folder that holds it, relative to the manifest")
            .as_usage();
    }
    return fs::canonical(folder);
}

Json read_pyproject(const fs::path& folder) {
    return read_toml(folder / "pyproject.toml");
}

bool has_built_requirements(const fs::path& path) {
    return fs::is_directory(path) && leaves_requirements_open(read_pyproject(path)["project"]);
}

std::string requirements_digest(const fs::path& path) {
    try {
        const std::string facts = fs::is_directory(path)       ? folder_requirements(path)
                                  : path.extension() == ".whl" ? wheel_requirements(path)
                                                               : Digest::of_file(path).hex();
        return Digest::of(facts).hex().substr(0, 16);
    } catch (Error& error) {
        if (error.location.empty()) error.at(path.filename());
        throw;
    }
}

std::vector<PythonIndex> indexes_of(const Manifest& manifest) {
    std::vector<PythonIndex> indexes = manifest.python ? manifest.python->indexes : std::vector<PythonIndex>();
    if (const fs::path project = project_folder(manifest); !project.empty()) {
        const Json pyproject = read_pyproject(project);
        for (const Json& index : pyproject["tool"]["uv"]["index"].items()) {
            // uv itself reads the flat ones.
            if (index["format"].text() == "flat") continue;
            indexes.push_back(
                {index["name"].text(), index["url"].text(), index["default"].boolean(), index["explicit"].boolean()});
        }
    }
    return indexes;
}

std::string label_of(const PythonIndex& index) {
    return index.name.empty() ? public_text(index.url) : index.name;
}

std::vector<Pin> project_pins(const Manifest& manifest) {
    static const RE2 k_git(R"(([^?#]+)[^#]*#(\w+))");
    static const RE2 k_revision(R"([?&](?:rev|tag|branch)=([^&#]+))");
    const Json lock = read_toml(uv_lock_of(project_folder(manifest)));
    std::vector<Pin> pins;
    for (const Json& package : lock["package"].items()) {
        Pin pin{.name = package["name"].text(), .version = package["version"].text()};
        Strings markers;
        for (const std::string& marker : package["resolution-markers"].strings()) markers.push_back("(" + marker + ")");
        pin.marker = join(markers, " or ");
        const std::string& git = package["source"]["git"].text();
        if (RE2::FullMatch(git, k_git, &pin.git, &pin.commit) && RE2::PartialMatch(git, k_revision, &pin.revision)) {
            pin.revision = percent_decoded(pin.revision);
        }
        if (!pin.git.empty() || !package["source"]["registry"].is_null()) pins.push_back(std::move(pin));
    }
    return pins;
}

}  // namespace fatwood::pypi
