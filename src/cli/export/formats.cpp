#include "base/embedded.hpp"
#include "base/files.hpp"
#include "cli/command.hpp"
#include "interop/pylock.hpp"
#include "interop/sbom.hpp"
#include "workspace/locking.hpp"

// The exports that are one file in a standard format.
namespace fatwood {
namespace {

const Parameter k_output{"-o,--output", "The folder to write it in (default: standard output)", Takes::one_value};

int deliver(Invocation& call, const std::string& name, std::string_view content) {
    if (!call.has(k_output.name)) {
        call.console.print(trim(content));
        return 0;
    }
    const fs::path folder = call.value(k_output.name);
    if (fs::exists(folder) && !fs::is_directory(folder)) {
        throw Error("{} is a file, and -o takes a folder", folder).as_usage();
    }
    replace_file(folder / name, content);
    if (call.wants_json()) {
        call.console.print_json(Json::object({{"files", Strings{folder / name}}}));
    } else {
        call.console.print((folder / name).native());
    }
    return 0;
}

// Each profile has a file of its own, as it has a lock of its own.
std::string profile_part(const Manifest& manifest) {
    return manifest.profile.empty() ? "" : "." + replace_all(manifest.profile, ".", "-");
}

int export_sbom(Invocation& call) {
    const Manifest& manifest = call.workspace.require_manifest();
    const Lock lock = ensure_lock(call.workspace);
    const Json bill = bill_of_materials(lock, call.workspace.target(), manifest.folder().filename());
    return deliver(call, "sbom" + profile_part(manifest) + ".cdx.json", bill.pretty() + "\n");
}

int export_pylock(Invocation& call) {
    const Manifest& manifest = call.workspace.require_manifest();
    const Lock lock = ensure_lock(call.workspace);
    Strings others;
    for (const LockedPackage& package : lock.packages) {
        const bool is_listed = package.ecosystem == Ecosystem::pypi && package.is_shipped();
        const bool is_wanted = package.requested || package.ecosystem == Ecosystem::pypi;
        if (!is_listed && is_wanted && package.key() != "conda:python") others.push_back(package.key());
    }
    if (!others.empty())
        call.console.warning("a pylock holds only what is shipped from PyPI, so it lacks " + join(others, ", "));
    const fs::path folder = call.has(k_output.name) ? call.value(k_output.name) : ".";
    return deliver(call, "pylock" + profile_part(manifest) + ".toml",
                   format_pylock(call.workspace.sources(), lock, folder));
}

int export_schema(Invocation& call) {
    return deliver(call, "fatwood.schema.json", embedded_file("fatwood.schema.json"));
}

const Registration k_sbom({
    .name = "export sbom",
    .summary = "Write a CycloneDX bill of materials of every locked package",
    .examples = "fatwood export sbom -o dist\nfatwood --profile prod export sbom > prod.cdx.json",
    .parameters = {k_output},
    .run = export_sbom,
});

const Registration k_pylock({
    .name = "export pylock",
    .summary = "Write the locked PyPI packages as a pylock.toml, for pip or uv",
    .examples = "fatwood export pylock -o dist",
    .parameters = {k_output},
    .run = export_pylock,
});

const Registration k_schema({
    .name = "export schema",
    .summary = "Write the JSON Schema of fatwood.toml, for editors",
    .examples = "fatwood export schema -o .",
    .parameters = {k_output},
    .run = export_schema,
});

}  // namespace
}  // namespace fatwood
