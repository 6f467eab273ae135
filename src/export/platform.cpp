#include "export/platform.hpp"

#include <re2/re2.h>

#include "release/shareable.hpp"
#include "repository/folder.hpp"
#include "route/preinstalled/cluster_settings.hpp"
#include "workspace/locking.hpp"

namespace fatwood {
namespace {

void require_target(Platform platform, const Target& target, Reporter& reporter) {
    require_own_cpu(target.arch);
    if (target.origin == TargetOrigin::captured || target.name.starts_with(name_of(platform) + "-")) return;
    const std::string fix =
        fmt::format("set runtime in [target] to one of `fatwood target list`'s {}-* names", name_of(platform));
    if (!target.name.starts_with("spark-")) {
        throw Error("the manifest's target is {}, which is not a runtime of {}", target.name, name_of(platform))
            .with_hint(fix + ", or choose a --profile that does")
            .as_usage();
    }
    reporter.warning(
        fmt::format("the environment is locked and checked for {}, not for the cluster: {}", target.name, fix));
}

constexpr const char* k_use_secret_manager = "read it from the cloud's secret manager where it is needed";

Alternatives alternatives_on(Platform platform) {
    if (platform == Platform::databricks) return {.setting = "write {{secrets/SCOPE/KEY}} for its value"};
    return {.variable = k_use_secret_manager};
}

void require_no_stored_secret(Platform platform, const Manifest& manifest) {
    for (const SecretSpec& secret : manifest.secrets) {
        if (platform != Platform::databricks) {
            throw Error("an export holds no secrets, and {} has no safe way to hand {} to a node's script",
                        name_of(platform), secret.name)
                .with_hint(fmt::format("remove it from [secrets], and {}", k_use_secret_manager))
                .as_usage();
        }
        const RE2 reference(fmt::format(R"((^|[^$])(\$\$)*\$\{{?{}\b)", secret.name));
        for (const Variable& variable : manifest.variables) {
            if (!RE2::PartialMatch(variable.value, reference)) continue;
            throw Error("[env] {} uses the secret {}, and would be written to a file on each node", variable.name,
                        secret.name)
                .with_hint(fmt::format("have the job read {} itself", secret.name))
                .as_usage();
        }
    }
}

void require_runtimes_python(const Lock& lock, const Target& target) {
    if (lock.python.empty() || target.python.empty() || lock.python == target.python) return;
    throw Error("the packages are locked for Python {}, and would lie over the Python {} of {}", lock.python,
                target.python, target.name)
        .with_code("python-version-mismatch")
        .with_hint(fmt::format("set version = \"{}\" in [python]", target.python));
}

}  // namespace

PlatformPackage package_for(Platform platform, const std::string& location, Workspace& workspace, Workspace& checked) {
    const Manifest& manifest = workspace.require_manifest();
    require_target(platform, checked.target(), workspace.reporter());
    require_no_stored_secret(platform, manifest);
    const Lock lock = ensure_lock(workspace);
    if (platform == Platform::databricks) require_runtimes_python(lock, checked.target());

    Release release = shareable(project_release(workspace, {.outcome = "nothing was shipped", .against = &checked}),
                                workspace, alternatives_on(platform));
    PlatformExport request{platform,    release.target, release.environment,
                           lock.python, location,       release.terms.settings};
    Bundle bundle = bundle_of(release, workspace.cache(), Plugin::without);
    const NodeScript script = node_script(request, bundle);
    bundle.entry_name = script.name;
    bundle.entry_text = script.text;
    return {std::move(release), std::move(request), std::move(bundle)};
}

ExportedFolder write_export(const PlatformPackage& package, const fs::path& folder, const fs::path& cache) {
    FolderRepository repository(folder);
    ExportedFolder result{push(package.bundle, repository, cache), folder / package.bundle.entry_name};
    remove_tree(folder / ".partial");
    // A copy keeps the mode, and the next `cp -r` must be able to write over it.
    for (const std::string& name : result.pushed.new_files)
        fs::permissions(folder / name, fs::perms::owner_write, fs::perm_options::add);
    for (const auto& [name, settings] : cluster_settings(package.request, package.bundle.entry_name))
        replace_file(result.settings.emplace_back(folder / name), settings.pretty() + "\n");
    return result;
}

}  // namespace fatwood
