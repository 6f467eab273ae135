#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "project/toml.hpp"
#include "source/addresses.hpp"
#include "source/pypi/answers.hpp"
#include "source/pypi/failure.hpp"
#include "source/pypi/local/folder.hpp"
#include "source/pypi/local/inputs.hpp"
#include "source/pypi/pins.hpp"
#include "source/pypi/project.hpp"
#include "source/pypi/pypi.hpp"
#include "source/pypi/requirement.hpp"
#include "source/pypi/stubs.hpp"
#include "source/pypi/uv.hpp"

namespace fatwood::pypi {
namespace {

// Only a pyproject.toml can tie a package to an index.
std::string index_ties(const Manifest& manifest) {
    Strings names;
    std::string text;
    for (const auto& [name, source] : manifest.python->sources) {
        if (!source.contains("index")) continue;
        for (const Requirement& requirement : requirements_of(manifest)) {
            if (requirement.name == normal_name(name)) names.push_back(requirement.line(manifest.folder()));
        }
        text += fmt::format("{} = {{ index = {} }}\n", toml_key(name), toml_string(source.at("index")));
    }
    for (const PythonIndex& index : manifest.python->indexes) {
        if (index.name.empty()) continue;
        text += fmt::format("[[tool.uv.index]]\nname = {}\nurl = {}\nexplicit = true\n", toml_string(index.name),
                            toml_string(index_address(manifest, index)));
    }
    return fmt::format(
        "[project]\nname = \"fatwood-manifest\"\nversion = \"0\"\ndependencies = {}\n[tool.uv.sources]\n{}",
        toml_list(names), text);
}

class Resolution {
public:
    Resolution(const SourceContext& context, const Pins& pins, const Request& request)
        : m_context(context),
          m_manifest(context.manifest),
          m_request(request),
          m_pins(pins_by_name(m_manifest, pins)),
          m_held(held_branches(m_manifest, m_pins)),
          m_stubs(stubs_for(context.target, request.supplied)),
          m_scratch(cache_folder(context)) {
        write_inputs();
    }

    // uv keeps what a backend has said of a local folder until its pyproject.toml or setup.py changes. It forgets only
    // by name, and a name may be known only from an answer.
    LockedPackages choose_files(const Pins& pins, Reads& reads) const {
        const bool has_folders = !local_folders(m_manifest).empty();
        if (!has_folders && !rests_on_local_files(m_manifest, pins)) {
            LockedPackages packages = choose_with({}, pins, nullptr);
            if (!rests_on_local_files(m_manifest, packages)) return packages;
        }
        Strings forgotten;
        const auto forget = [&](const std::string& name) {
            const bool is_new = !name.empty() && !contains(forgotten, "--upgrade-package=" + name);
            if (is_new) forgotten.push_back("--upgrade-package=" + name);
            return is_new;
        };
        const auto forget_built = [&](const LockedPackages& packages) {
            return std::ranges::count_if(packages, [&](const LockedPackage& package) {
                return is_local(package) && has_built_requirements(m_manifest.folder() / package.source) &&
                       forget(package.name);
            });
        };
        forget_built(pins);
        for (const fs::path& folder : local_folders(m_manifest)) {
            if (has_built_requirements(folder)) forget(normal_name(read_pyproject(folder)["project"]["name"].text()));
        }
        LockedPackages packages;
        try {
            packages = choose_with(forgotten, pins, &reads);
        } catch (const Error& error) {
            if (error.code.empty() || m_context.network == Network::offline) throw;
            packages = choose_with({"--refresh"}, pins, &reads);
        }
        while (forget_built(packages) > 0) packages = choose_with(forgotten, pins, &reads);
        return packages;
    }

    LockedPackages choose_with(Strings arguments, const Pins& pins, Reads* reads) const {
        write_file(at("pylock.toml"), preferences(m_pins));
        arguments.insert(arguments.end(), {"--output-file", at("pylock.toml")});
        const Outcome outcome = compile(arguments, reads);
        for (const std::string& line : split_lines(outcome.errors)) {
            if (contains(line, "does not have an extra") || contains(line, "is yanked")) {
                m_context.reporter.warning(public_text(split_once(line, ' ').second));
            }
        }
        const Json answer = to_json(parse_toml(outcome.output, "uv's answer"));
        LockedPackages packages;
        for (const Json& entry : answer["packages"].items()) {
            const auto pin = std::ranges::find(pins, entry["name"].text(), &LockedPackage::name);
            packages.push_back(
                package_from(entry, m_scratch.path(), m_manifest.folder(), pin == pins.end() ? nullptr : &*pin));
            const std::string& name = packages.back().name;
            if (m_held.contains(name)) packages.back().details["revision"] = m_pins.at(name).revision;
        }
        return packages;
    }

    // The same resolution again, from uv's cache, for what pylock.toml leaves out.
    std::map<std::string, Annotation> annotate(const LockedPackages& packages, const Strings& given) const {
        std::string versions;
        std::string commits;
        for (const LockedPackage& package : packages) {
            const std::string kind = value_or(package.details, "kind");
            if (kind.empty()) versions += fmt::format("{}=={}\n", package.name, package.version);
            if (kind == "git")
                commits += fmt::format("{}{} @ {}\n", package.name, extras_of(package),
                                       location_of(m_manifest, package, given));
        }
        write_file(at("annotated.txt"), versions);
        write_file(at("commits.txt"), commits);
        return parse_annotations(
            compile({"--output-file", at("annotated.txt"), "--overrides", file_url(at("commits.txt")),
                     "--emit-index-annotation", "--annotation-style", "split"})
                .output);
    }

    const Stubs& stubs() const { return m_stubs; }

private:
    fs::path at(const char* name) const { return m_scratch.path() / name; }

    // An override replaces a requirement, extras and all.
    std::string extras_of(const LockedPackage& package) const {
        std::vector<Requirement> requirements = requirements_of(m_manifest);
        if (const fs::path project = project_folder(m_manifest); !project.empty()) {
            for (const std::string& text : read_pyproject(project)["project"]["dependencies"].strings()) {
                requirements.push_back(Requirement::parse(text));
            }
        }
        const auto found = std::ranges::find(requirements, package.name, &Requirement::name);
        return found == requirements.end() ? "" : found->extras;
    }

    void write_inputs() const {
        Strings lines;
        for (const Requirement& requirement : requirements_of(m_manifest))
            lines.push_back(requirement.line(m_manifest.folder()));
        if (const fs::path project = project_folder(m_manifest); !project.empty()) {
            const Strings& extras = m_manifest.python->extras;
            lines.push_back(file_url(project) + (extras.empty() ? "" : "[" + join(extras, ",") + "]"));
        }
        Strings constraints = write_stubs(m_stubs, at("supplied"));
        for (const std::string& text : m_manifest.python->constraints) {
            constraints.push_back(Requirement::parse(text).line(m_manifest.folder()));
        }
        for (const Pin& pin : project_pins(m_manifest)) {
            if (!pin.git.empty() || m_stubs.contains(pin.name)) continue;
            constraints.push_back(
                fmt::format("{}=={}{}", pin.name, pin.version, pin.marker.empty() ? "" : " ; " + pin.marker));
        }
        for (const auto& [name, location] : m_held) constraints.push_back(fmt::format("{} @ {}", name, location));
        write_file(at("requirements.in"), join(lines, "\n"));
        write_file(at("constraints.txt"), join(constraints, "\n"));
        write_file(at("pyproject.toml"), index_ties(m_manifest));
    }

    Outcome compile(Strings arguments, Reads* reads = nullptr) const {
        arguments.insert(arguments.begin(),
                         {"pip", "compile", at("requirements.in"), at("pyproject.toml"), "--no-header", "--constraints",
                          file_url(at("constraints.txt")), "--python", m_request.python, "--python-version",
                          m_request.python_version, "--python-platform", platform_of(m_context.target)});
        for (const auto& [name, location] : m_held) arguments.insert(arguments.end(), {"--no-sources-package", name});
        for (const std::string& group : m_manifest.python->groups) {
            arguments.insert(arguments.end(),
                             {"--group", fmt::format("{}/pyproject.toml:{}", project_folder(m_manifest), group)});
        }
        const Command command = uv(m_context, arguments);
        Outcome outcome = reads == nullptr ? run(command) : run_watched(m_context, command, m_request.python, *reads);
        if (!outcome.ok())
            throw unsolvable(m_context, m_request, m_stubs,
                             replace_all(outcome.errors, at("requirements.in").native(), "[python] packages"));
        return outcome;
    }

    const SourceContext& m_context;
    const Manifest& m_manifest;
    const Request& m_request;
    std::map<std::string, Pin> m_pins;
    StringMap m_held;
    Stubs m_stubs;
    TempDir m_scratch;
};

std::string index_name(const Manifest& manifest, const std::string& address) {
    const auto plain = [](const std::string& url) { return fs::path(public_text(url)) / ""; };
    for (const PythonIndex& index : indexes_of(manifest)) {
        if (plain(index_address(manifest, index)) == plain(address)) return label_of(index);
    }
    return "";  // PyPI, or whatever stands in for it on this machine
}

bool is_from_conda(const std::string& name, const Stubs& stubs) {
    return stubs.contains(name) && !stubs.at(name).package.empty();
}

// What an extra of a conda package brings in is wanted by whoever asked for that package.
Annotation seen_through_conda(Annotation annotation, std::map<std::string, Annotation>& all, const Stubs& stubs) {
    Strings& parents = annotation.wanted_by;
    for (size_t i = 0; i < parents.size(); ++i) {
        if (!is_from_conda(parents[i], stubs)) continue;
        const Annotation& above = all[parents[i]];
        annotation.requested = annotation.requested || above.requested;
        for (const std::string& name : above.wanted_by) {
            if (!contains(parents, name)) parents.push_back(name);
        }
    }
    return annotation;
}

void complete(LockedPackage& package, const Annotation& annotation, const Manifest& manifest) {
    const std::string kind = value_or(package.details, "kind");
    if (kind.empty()) package.source = index_name(manifest, annotation.index);
    // uv has expanded variables, which may hold tokens.
    if (kind == "url" && contains(annotation.location, "${"))
        package.source = public_text(split_once(annotation.location, '#').first);
    if (kind == "path" && fs::weakly_canonical(manifest.folder() / package.source) == project_folder(manifest)) {
        package.details["kind"] = "project";
    }
    if (kind.empty() && package.sha256.empty()) {
        throw Error("the index gives no SHA-256 for {}", package.file).with_hint("ask for that file by its URL");
    }
}

}  // namespace

LockedPackages solve(const SourceContext& context, const Pins& pins, const Request& request) {
    // Refuses links that would lead a backend round for ever.
    for (const fs::path& folder : local_folders(context.manifest)) LocalTree{folder, context.cache};
    const Resolution resolution(context, pins, request);
    Reads reads;
    const LockedPackages chosen = resolution.choose_files(pins, reads);
    // Edits of code, which a backend only looks at while it finds the requirements, are not to cost a solve.
    FileStates& grounds = reads.states;
    std::erase_if(
        grounds, [&](const auto& read) { return !reads.opened.contains(read.first) && read.second != k_absent_state; });
    std::map<std::string, Annotation> annotations =
        resolution.annotate(chosen, given_addresses(context.manifest, chosen, grounds));
    const Stubs& stubs = resolution.stubs();

    std::map<std::string, std::set<std::string>> dependencies;
    LockedPackages packages;
    for (LockedPackage package : chosen) {
        const Annotation annotation = seen_through_conda(annotations[package.name], annotations, stubs);
        const bool from_conda = is_from_conda(package.name, stubs);
        for (const std::string& parent : annotation.wanted_by) {
            if (parent != package.name)
                dependencies[parent].insert(from_conda ? stubs.at(package.name).package : package.key());
        }
        if (from_conda) continue;
        if (stubs.contains(package.name)) {
            const std::string& version = stubs.at(package.name).version;
            package = {.ecosystem = Ecosystem::pypi, .name = package.name, .version = version, .supplied = version};
        } else {
            complete(package, annotation, context.manifest);
        }
        package.requested = annotation.requested;
        packages.push_back(std::move(package));
    }
    for (LockedPackage& package : packages) {
        package.dependencies.assign(dependencies[package.name].begin(), dependencies[package.name].end());
    }
    if (rests_on_local_files(context.manifest, packages)) grounds_of(context, packages).remember(grounds);
    return packages;
}

}  // namespace fatwood::pypi
