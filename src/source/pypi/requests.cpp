#include <algorithm>

#include "source/addresses.hpp"
#include "source/pypi/project.hpp"
#include "source/pypi/pypi.hpp"
#include "source/pypi/requirement.hpp"

namespace fatwood::pypi {
namespace {

std::string request_for(const Requirement& requirement, const Manifest& manifest) {
    std::string text = requirement.name + requirement.extras + requirement.versions;
    if (!requirement.location.empty()) text += (text.empty() ? "" : " @ ") + public_text(requirement.location);
    if (!requirement.marker.empty()) text += " ; " + requirement.marker;
    if (!requirement.is_local()) return text;
    const fs::path path = requirement.local_path(manifest.folder());
    if (!fs::exists(path)) {
        throw Error("'{}' is not a Python requirement, and there is no such file or folder", requirement.location)
            .at(manifest.path.filename())
            .with_hint("write a version as in \"numpy==2.1\", and a path relative to the manifest")
            .as_usage();
    }
    return text + " # " + requirements_digest(path);
}

void require_declared(const Manifest& manifest, const char* noun, const Strings& names, const Json& declared) {
    Strings known;
    for (const auto& [name, requirements] : declared.members()) known.push_back(normal_name(name));
    for (const std::string& name : names) {
        if (contains(known, normal_name(name))) continue;
        const std::optional<std::string> near = nearest(name, known);
        throw Error("the project has no {} '{}'", noun, name)
            .at(manifest.path.filename())
            .with_hint(near            ? fmt::format("did you mean '{}'?", *near)
                       : known.empty() ? ""
                                       : "it has " + join(known, ", "))
            .as_usage();
    }
}

Strings request_for_project(const Manifest& manifest) {
    const Json pyproject = read_pyproject(project_folder(manifest));
    const Json& project = pyproject["project"];
    if (!project.is_null() && !contains(project["dynamic"].strings(), "optional-dependencies")) {
        require_declared(manifest, "extra", manifest.python->extras, project["optional-dependencies"]);
    }
    require_declared(manifest, "dependency group", manifest.python->groups, pyproject["dependency-groups"]);

    Strings request{manifest.python->project + " # " + requirements_digest(project_folder(manifest))};
    std::string pins;
    for (const Pin& pin : project_pins(manifest)) pins += join({pin.name, pin.version, pin.marker, pin.commit}, "\n");
    if (!pins.empty()) request.push_back("uv.lock # " + Digest::of(pins).hex().substr(0, 16));
    for (const std::string& extra : manifest.python->extras) request.push_back("extra " + normal_name(extra));
    for (const std::string& group : manifest.python->groups) request.push_back("group " + normal_name(group));
    return request;
}

}  // namespace

std::map<std::string, Strings> requests_of(const Manifest& manifest) {
    std::map<std::string, Strings> requests;
    if (!manifest.python) return requests;
    for (const Requirement& requirement : requirements_of(manifest)) {
        requests["python.packages"].push_back(request_for(requirement, manifest));
    }
    for (const std::string& text : manifest.python->constraints) {
        requests["python.constraints"].push_back(request_for(Requirement::parse(text), manifest));
    }
    for (const auto& [name, source] : manifest.python->sources) {
        if (source.contains("index"))
            requests["python.sources"].push_back(normal_name(name) + " from " + source.at("index"));
    }
    if (!manifest.python->project.empty()) requests["python.project"] = request_for_project(manifest);
    for (auto& [key, values] : requests) std::ranges::sort(values);
    // Their order matters.
    for (const PythonIndex& index : manifest.python->indexes) {
        requests["python.index"].push_back(fmt::format("{}={}{}{}", index.name, public_text(index.url),
                                                       index.is_default ? " default" : "",
                                                       index.is_explicit ? " explicit" : ""));
    }
    return requests;
}

}  // namespace fatwood::pypi
