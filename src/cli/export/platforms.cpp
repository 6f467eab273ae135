#include "cli/export/folder.hpp"
#include "export/platform.hpp"

// The exports for platforms that run a script on each node as it starts.
namespace fatwood {
namespace {

const Parameter k_volume{"--volume", "The folder in a Unity Catalog volume that you will copy it to", Takes::one_value};
const Parameter k_uri{"--uri", "The folder in a bucket that you will copy it to", Takes::one_value};

std::string next_steps(const PlatformExport& request, const fs::path& folder) {
    const auto path = [&](const std::string& scheme, const char* name) {
        return shell_quote(scheme + (folder / name).native());
    };
    const std::string from = shell_quote(folder.native());
    const std::string to = shell_quote(request.location);
    if (request.platform == Platform::databricks) {
        return fmt::format("databricks fs cp --recursive --overwrite {} {}\n# Then add {} to the cluster's definition.",
                           from, shell_quote("dbfs:" + request.location), path("", "databricks-cluster.json"));
    }
    if (request.platform == Platform::emr) {
        return fmt::format("aws s3 sync {} {}\naws emr create-cluster ... --bootstrap-actions {} --configurations {}",
                           from, to, path("file://", "emr-bootstrap-actions.json"),
                           path("file://", "emr-configurations.json"));
    }
    return fmt::format("gcloud storage rsync --recursive {} {}\ngcloud dataproc clusters create ... --flags-file {}",
                       from, to, path("", "dataproc-flags.json"));
}

int export_for(Platform platform, const Parameter& place, Invocation& call) {
    const fs::path folder = export_folder(call, place);
    if (fs::exists(folder / "fatwood.toml")) {
        throw Error("'{}' holds a project, and the whole folder is to be uploaded", folder)
            .with_hint("give -o a folder of its own, such as dist")
            .as_usage();
    }
    const std::string location =
        call.has(place.name) ? checked_location(platform, call.value(place.name)) : placeholder_location(platform);
    const PlatformPackage package = package_for(platform, location, call.workspace, call.workspace);
    const ExportedFolder written = write_export(package, folder, call.workspace.cache());

    if (!call.has(place.name))
        call.console.warning(fmt::format("the settings say {}: edit that, or give {}", location, place.name));
    if (!package.request.environment.secret_names.empty()) {
        call.console.warning("an export holds no secrets: put your secret scope in place of SCOPE in the settings");
    }
    const size_t new_files =
        written.pushed.new_files.size() - (contains(written.pushed.new_files, package.bundle.entry_name) ? 1 : 0);
    const std::string environment = package.request.environment.id().hex();
    if (call.wants_json()) {
        call.console.print_json(Json::object({{"environment", environment},
                                              {"location", location},
                                              {"script", written.script.native()},
                                              {"settings", written.settings},
                                              {"new_files", uint64_t{new_files}}}));
        return 0;
    }
    call.console.status(fmt::format("Exported environment {} for {}: {} ({}). Next:", environment.substr(0, 12),
                                    package.request.target.name, counted(new_files, "new file"),
                                    human_bytes(written.pushed.new_bytes)));
    call.console.print(next_steps(package.request, folder));
    return 0;
}

const Registration k_databricks({
    .name = "export databricks",
    .summary = "Write the layers, an init script and the cluster's settings for Databricks",
    .examples = "fatwood export databricks -o dist --volume /Volumes/main/etl/files/fatwood",
    .parameters = {k_export_folder, k_volume},
    .run = [](Invocation& call) { return export_for(Platform::databricks, k_volume, call); },
});

const Registration k_emr({
    .name = "export emr",
    .summary = "Write the layers, a bootstrap action and the cluster's settings for Amazon EMR",
    .examples = "fatwood export emr -o dist --uri s3://bucket/fatwood",
    .parameters = {k_export_folder, k_uri},
    .run = [](Invocation& call) { return export_for(Platform::emr, k_uri, call); },
});

const Registration k_dataproc({
    .name = "export dataproc",
    .summary = "Write the layers, an initialization action and the cluster's settings for Dataproc",
    .examples = "fatwood export dataproc -o dist --uri gs://bucket/fatwood",
    .parameters = {k_export_folder, k_uri},
    .run = [](Invocation& call) { return export_for(Platform::dataproc, k_uri, call); },
});

}  // namespace
}  // namespace fatwood
