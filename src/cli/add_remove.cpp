#include "cli/command.hpp"
#include "interop/package_edits.hpp"
#include "workspace/manifest_change.hpp"

namespace fatwood {
namespace {

std::optional<Ecosystem> chosen_ecosystem(const Invocation& call) {
    std::optional<Ecosystem> chosen;
    for (const Ecosystem ecosystem : {Ecosystem::pypi, Ecosystem::conda, Ecosystem::apt}) {
        if (!call.has(fmt::format("--{}", name_of(ecosystem)))) continue;
        if (chosen) throw Error("give only one of --pypi, --conda and --apt").as_usage();
        chosen = ecosystem;
    }
    return chosen;
}

int edit_packages(Invocation& call, decltype(with_package)& edit) {
    const std::optional<Ecosystem> ecosystem = chosen_ecosystem(call);
    const Manifest& manifest = call.workspace.require_manifest();
    bool is_edited = false;
    const std::vector<PackageChange> changes = change_manifest(call.workspace, [&](const std::string& before) {
        std::string text = before;
        for (const std::string& package : call.values("PACKAGE")) text = edit(text, manifest, package, ecosystem);
        is_edited = text != before;
        return text;
    });
    if (call.wants_json()) {
        call.console.print_json(Json::object(
            {{"manifest", manifest.path.native()}, {"changed", is_edited}, {"changes", to_json(changes)}}));
        return 0;
    }
    for (const PackageChange& change : changes) call.console.print(describe(change));
    call.console.status(
        is_edited ? fmt::format("Updated {}", manifest.path.filename())
                  : fmt::format("{} has that already; to drop its version, remove it first", manifest.path.filename()));
    return 0;
}

const Registration k_add({
    .name = "add",
    .summary = "Add packages to the manifest, lock again, and show what changed",
    .examples = "fatwood add numpy 'pillow>=10'\n"
                "fatwood add 'io.delta:delta-spark_${scala}:3.2.1'\n"
                "fatwood add --conda 'cuda-nvcc 12.*'\n"
                "fatwood --profile prod add --apt libtiff-dev",
    .parameters = {{"PACKAGE", "A Python requirement, a Maven coordinate, or a local jar", Takes::many_values, true},
                   {"--conda", "Take them from conda"},
                   {"--apt", "Take them from apt"},
                   {"--pypi", "Take them from PyPI, whatever they look like"}},
    .run = [](Invocation& call) { return edit_packages(call, with_package); },
});

const Registration k_remove({
    .name = "remove",
    .summary = "Remove packages from the manifest, lock again, and show what changed",
    .examples = "fatwood remove pillow\nfatwood remove delta-spark_2.12\nfatwood remove --conda numpy",
    .parameters = {{"PACKAGE", "Its name; no version is needed", Takes::many_values, true},
                   {"--conda", "Look only in [conda]"},
                   {"--apt", "Look only in [apt]"},
                   {"--pypi", "Look only in [python]"}},
    .run = [](Invocation& call) { return edit_packages(call, without_package); },
});

}  // namespace
}  // namespace fatwood
