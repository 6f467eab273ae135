#include "interop/pylock.hpp"

#include "base/digest.hpp"
#include "base/files.hpp"
#include "base/url.hpp"
#include "project/toml.hpp"
#include "source/addresses.hpp"
#include "source/conda/conda.hpp"
#include "source/pypi/project.hpp"
#include "source/pypi/uv.hpp"

namespace fatwood {
namespace {

// Adds the address of every file of `packages`, which are all from one index, by its SHA-256.
void find_addresses(const SourceContext& context, const Lock& lock, const LockedPackages& packages,
                    StringMap& addresses) {
    const TempDir scratch(pypi::cache_folder(context));
    const LockedPackage* python = lock.find(Ecosystem::conda, "python");
    Command command =
        pypi::uv(context, {"pip", "compile", "-", "--no-deps", "--no-sources", "--no-header", "--output-file",
                           scratch.path() / "pylock.toml", "--python", conda::host_python(context, lock),
                           "--python-version", python != nullptr ? python->version : lock.python, "--python-platform",
                           pypi::platform_of(context.target)});
    for (const LockedPackage& package : packages)
        command.input += fmt::format("{}=={}\n", package.name, package.version);
    for (const PythonIndex& index : pypi::indexes_of(context.manifest)) {
        std::string& indexes = (*command.variables)["UV_INDEX"];
        if (pypi::label_of(index) == packages[0].source)
            indexes = trim(pypi::index_entry(context.manifest, index) + " " + indexes);
    }
    const Outcome outcome = run(command);
    if (!outcome.ok()) throw pypi::uv_error(context, "cannot find the addresses of the locked files", outcome.errors);
    const Json answer = to_json(parse_toml(outcome.output, "uv's answer"));
    for (const Json& entry : answer["packages"].items()) {
        Json::Array files = entry["wheels"].items();
        if (!entry["sdist"].is_null()) files.push_back(entry["sdist"]);
        for (const Json& file : files) {
            addresses[file["hashes"]["sha256"].text()] =
                file["url"].is_null() ? file_url(fs::weakly_canonical(scratch.path() / file["path"].text()))
                                      : public_text(file["url"].text());
        }
    }
}

std::string file_entry(const StringMap& place, const std::string& sha256) {
    std::string entry = toml_inline_table(place);
    return entry.insert(entry.size() - 2, fmt::format(", hashes = {{ sha256 = \"{}\" }}", sha256));
}

std::string direct_source(const LockedPackage& package, const fs::path& base, const fs::path& folder) {
    const std::string kind = value_or(package.details, "kind");
    StringMap place;
    if (package.details.contains("subdirectory")) place["subdirectory"] = package.details.at("subdirectory");
    if (kind == "git") {
        const size_t at = package.source.rfind('@');
        place.insert({{"type", "git"},
                      {"url", split_once(package.source.substr(0, at), '+').second},
                      {"commit-id", package.source.substr(at + 1)}});
        return "vcs = " + toml_inline_table(place);
    }
    if (kind == "url") {
        place["url"] = package.source;
        return "archive = " + file_entry(place, package.sha256);
    }
    const fs::path path = fs::weakly_canonical(base / package.source);
    place["path"] = path.lexically_relative(fs::weakly_canonical(fs::absolute(folder)));
    return fs::is_directory(path) ? "directory = " + toml_inline_table(place)
                                  : "archive = " + file_entry(place, Digest::of_file(path).hex());
}

std::string indexed_source(const LockedPackage& package, const StringMap& addresses) {
    if (!addresses.contains(package.sha256)) {
        throw Error("the index no longer has {} with the SHA-256 that the lock records", package.file)
            .with_hint(fmt::format("run `fatwood lock --upgrade {}`", package.name));
    }
    const std::string entry =
        file_entry({{"name", package.file}, {"url", addresses.at(package.sha256)}}, package.sha256);
    return package.file.ends_with(".whl") ? "wheels = [" + entry + "]" : "sdist = " + entry;
}

}  // namespace

std::string format_pylock(const SourceContext& context, const Lock& lock, const fs::path& folder) {
    LockedPackages packages = lock.of(Ecosystem::pypi);
    std::erase_if(packages, [](const LockedPackage& package) { return !package.is_shipped(); });
    std::map<std::string, LockedPackages> by_index;
    for (const LockedPackage& package : packages) {
        if (!package.details.contains("kind")) by_index[package.source].push_back(package);
    }
    StringMap addresses;
    for (const auto& [index, group] : by_index) find_addresses(context, lock, group, addresses);

    std::string text = "lock-version = \"1.0\"\ncreated-by = \"fatwood\"\n";
    if (!lock.python.empty()) text += fmt::format("requires-python = \"=={}.*\"\n", lock.python);
    text +=
        fmt::format("environments = [\"sys_platform == 'linux' and platform_machine == '{}'\"]\n", context.target.arch);
    if (packages.empty()) text += "packages = []\n";
    for (const LockedPackage& package : packages) {
        const std::string source = package.details.contains("kind")
                                       ? direct_source(package, context.manifest.folder(), folder)
                                       : indexed_source(package, addresses);
        text += fmt::format("\n[[packages]]\nname = {}\n", toml_string(package.name));
        // The format forbids a version for a source tree.
        if (!package.version.empty() && !source.starts_with("vcs") && !source.starts_with("directory")) {
            text += fmt::format("version = {}\n", toml_string(package.version));
        }
        text += source + "\n";
    }
    return text;
}

}  // namespace fatwood
