#include "workflow/platform_export.hpp"

#include <re2/re2.h>

#include "platform/cluster_settings.hpp"
#include "workflow/check.hpp"
#include "workflow/locking.hpp"
#include "workflow/shareable.hpp"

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

std::string_view place_for_settings(Platform platform) {
    return platform == Platform::databricks ? "write {{secrets/SCOPE/KEY}} for its value" : k_give_with_each_job;
}

void require_no_stored_secret(Platform platform, const Manifest& manifest) {
    require_shareable(manifest.variables,
                      platform == Platform::databricks ? k_declare_as_secret : k_use_secret_manager);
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

PlatformPackage package_for(Platform platform, const std::string& location, Workspace& workspace, Workspace& checked,
                            const ShowFindings& show) {
    const Manifest& manifest = workspace.require_manifest();
    require_target(platform, checked.target(), workspace.reporter());
    require_no_stored_secret(platform, manifest);
    const Lock lock = ensure_lock(workspace);
    if (platform == Platform::databricks) require_runtimes_python(lock, checked.target());
    check_before_launch(checked, lock, {}, show, "nothing was shipped");

    PlatformPackage package{.prepared = {lock, build_environment(workspace.sources(), lock)}};
    const StringMap settings = shareable_settings(manifest.spark, place_for_settings(platform), workspace.reporter());
    package.request = {platform, checked.target(), package.prepared.environment(), lock.python, location, settings};
    name_private_files(workspace.cache(), package.prepared.environment(), workspace.reporter());
    const Bundle bundle = bundle_of(workspace.cache(), package.prepared.environment());
    package.files = files_for_nodes(bundle);
    package.script = node_script(package.request, bundle);
    return package;
}

ExportedFolder write_export(const PlatformPackage& package, const fs::path& folder) {
    ExportedFolder result{.script = folder / package.script.name};
    const TempDir drafts(folder);
    for (const BundleFile& file : package.files) {
        const fs::path path = folder / file.name;
        const uint64_t size = fs::file_size(file.source);
        const fs::perms mode{file.is_private ? 0600U : path.has_extension() ? 0644U : 0755U};
        if (fs::is_regular_file(path) && fs::file_size(path) == size) {
            // Not every file system keeps modes.
            std::error_code ignored;
            fs::permissions(path, mode, ignored);
            continue;
        }
        const fs::path draft = drafts.path() / path.filename();
        fs::copy_file(file.source, draft);
        fs::permissions(draft, mode);
        File::open(draft).sync();
        fs::create_directories(path.parent_path());
        fs::rename(draft, path);
        ++result.new_files;
        result.new_bytes += size;
    }
    replace_file(result.script, package.script.text, Durability::survives_power_loss, 0755);
    for (const auto& [name, settings] : cluster_settings(package.request, package.script)) {
        replace_file(folder / name, settings.pretty() + "\n");
        result.settings.push_back(folder / name);
    }
    return result;
}

}  // namespace fatwood
