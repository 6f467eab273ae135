#include "export/deploy.hpp"

#include "export/databricks_cluster.hpp"
#include "project/presets.hpp"
#include "repository/databricks_client.hpp"
#include "repository/volume.hpp"

namespace fatwood {
namespace {

Json request_for(const char* call, const DeployRequest& request) {
    return Json::object({{"call", call}, {"cluster", request.cluster}});
}

Json inspect(Workspace& workspace, const DeployRequest& request) {
    Strings folders;
    if (!request.volume.empty()) {
        // Only this release's program matters, and its folder is the same for every environment.
        const fs::path program = program_file(workspace.cache(), "fatwood-node").name;
        for (const fs::path& folder : std::vector<fs::path>{"layers", program.parent_path(), "environments", "init"}) {
            folders.push_back(request.volume / folder);
        }
    }
    Json call = request_for("inspect", request).set("folders", folders);
    call.set("modes_with_allowlist", folders.empty() ? Strings() : DatabricksCluster::modes_with_allowlist());
    return call_databricks(
        workspace.cache(), call,
        fmt::format("read the cluster {}{}", request.cluster, folders.empty() ? "" : " and " + request.volume));
}

// A workspace that stands for the cluster's own runtime, unless the manifest knows more than a preset does.
Workspace aimed_at(const DatabricksCluster& cluster, Workspace& workspace) {
    const Target& locked = workspace.target();
    const bool is_known = contains(preset_names(), cluster.runtime());
    if (locked.origin == TargetOrigin::captured && !is_known) return workspace;
    if (!is_known) {
        if (workspace.options().no_check) return workspace;
        throw Error("{} runs {}, which fatwood has no facts of", cluster.title(), cluster.spark_version())
            .with_hint("use a runtime that `fatwood target list` names, or put --no-check before the command");
    }
    const Target preset = preset_target(cluster.runtime());
    const std::string scala = cluster.scala().empty() ? preset.scala : cluster.scala();
    if (locked.origin == TargetOrigin::captured && locked.spark == preset.spark && locked.scala == scala)
        return workspace;
    if (locked.name != preset.name) {
        workspace.reporter().status(
            fmt::format("Checking for the cluster's {}; the lock is for {}", preset.name, locked.name));
    }
    if (contains(cluster.spark_version(), "-aarch64-") && locked.arch != "aarch64") {
        throw Error("{} runs on aarch64, and the environment is for {}", cluster.title(), locked.arch)
            .with_code("wrong-architecture")
            .with_hint("set arch = \"aarch64\" in [target], and deploy from such a machine");
    }
    Manifest manifest = workspace.manifest();
    manifest.target = {.runtime = preset.name, .arch = locked.arch, .scala = scala, .cuda = manifest.target.cuda};
    return workspace.with(manifest);
}

void edit(Workspace& workspace, const DeployRequest& request, const DatabricksCluster& cluster, Deployment& result) {
    const std::optional<Json> scripts = cluster.init_scripts_with(result.script);
    if (!scripts) return;
    cluster.require_editable(request.may_restart || request.is_dry_run);
    result.edits = true;
    result.restarts = cluster.is_running();
    if (request.is_dry_run) return;
    call_databricks(workspace.cache(), request_for("set_init_scripts", request).set("init_scripts", *scripts),
                    "change the init scripts of " + cluster.title());
}

}  // namespace

Deployment deploy_to_databricks(Workspace& workspace, const DeployRequest& request) {
    Deployment result;
    if (request.volume.empty()) {
        edit(workspace, request, DatabricksCluster(inspect(workspace, request)["cluster"]), result);
        return result;
    }
    workspace.require_manifest();
    const Json found = inspect(workspace, request);
    DatabricksCluster cluster(found["cluster"]);
    cluster.require_volume_scripts();
    Workspace checked = aimed_at(cluster, workspace);
    const PlatformPackage package = package_for(Platform::databricks, request.volume, workspace, checked);
    result.environment = package.request.environment.id().hex();
    result.script = request.volume + "/" + package.bundle.entry_name;
    cluster.require_fit(package.request, result.script, found["allowlist"], workspace.reporter());
    if (cluster.init_scripts_with(result.script)) cluster.require_editable(request.may_restart || request.is_dry_run);

    Volume volume(request.volume, found["sizes"], request.is_dry_run, {workspace.cache(), workspace.reporter()});
    const Pushed pushed = push(package.bundle, volume, workspace.cache());
    for (const std::string& name : pushed.new_files) result.uploads.push_back(request.volume + "/" + name);
    result.uploaded_bytes = pushed.new_bytes;
    // Someone may have started or edited the cluster while we built and uploaded.
    if (!request.is_dry_run && (!result.uploads.empty() || cluster.init_scripts_with(result.script)))
        cluster = DatabricksCluster(inspect(workspace, {request.cluster})["cluster"]);
    edit(workspace, request, cluster, result);
    return result;
}

}  // namespace fatwood
