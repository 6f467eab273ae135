#include "workflow/publish.hpp"

#include "workflow/check.hpp"
#include "workflow/locking.hpp"
#include "workflow/shareable.hpp"

namespace fatwood {
namespace {

void refuse_application(const Strings& spark_options) {
    const SubmitLine line(spark_options, {}, "");
    if (line.application().empty()) return;
    throw Error("'{}' is not one of spark-submit's options", line.application()[0])
        .with_hint("give only what Hadoop's client needs to reach the storage, such as --conf and --jars")
        .as_usage();
}

Prepared checked_and_built(Workspace& workspace, const std::function<void(const Findings&)>& on_findings) {
    require_shareable(workspace.require_manifest().variables, k_declare_as_secret);
    check_before_launch(workspace, ensure_lock(workspace), {}, on_findings);
    return prepare(workspace);
}

}  // namespace

std::string Upload::summary() const {
    if (new_layers == 0) return fmt::format("no layer to {}, which had all {}", root, layers);
    return fmt::format("{} of {} ({}) to {}", new_layers, counted(layers, "layer"), human_bytes(new_bytes), root);
}

Upload upload(Workspace& workspace, Storage& storage, const Environment& environment,
              std::optional<Publication> record) {
    if (!environment.arch.empty()) require_own_cpu(environment.arch);
    const Bundle bundle = bundle_of(workspace.cache(), environment);
    const BundleFile hook = program_file(workspace.cache(), "driver/sitecustomize.py");
    Upload result{.files = {bundle.description.name, bundle.node.name, bundle.plugin.name, hook.name},
                  .layers = bundle.layers.size()};
    std::vector<std::vector<BundleFile>> batches{bundle.layers, {bundle.description}};
    batches[0].insert(batches[0].end(), {bundle.node, bundle.plugin, hook});

    const TempDir scratch(workspace.cache() / "tmp");
    if (record) {
        record->environment = environment.id();
        record->files = result.files;
        const std::string text = format_publication(*record);
        write_file(scratch.path() / "record", text);
        result.record = name_of_publication(record->environment, text);
        batches.push_back({{result.record, scratch.path() / "record"}});
    }
    const Transfer transfer = storage.put(batches);
    result.root = transfer.root;
    for (const BundleFile& layer : bundle.layers) {
        if (!contains(transfer.copied, layer.name)) continue;
        ++result.new_layers;
        result.new_bytes += fs::file_size(layer.source);
    }
    return result;
}

Upload publish(Workspace& workspace, const std::string& typed_address, const Strings& spark_options,
               const std::function<void(const Findings&)>& on_findings) {
    const std::string address = storage_address(typed_address);
    refuse_application(spark_options);
    const auto published = open_published(workspace, spark_options);
    if (published) require_shareable(published->environment.variables, k_declare_as_secret);
    const Prepared prepared =
        published ? fetch_published(workspace, *published) : checked_and_built(workspace, on_findings);
    name_private_files(workspace.cache(), prepared.environment(), workspace.reporter());
    const Publication record{
        .target = workspace.target().name,
        .spark_version = workspace.target().spark,
        .java_version = workspace.target().java,
        .settings = shareable_settings(workspace.manifest().spark, k_give_with_each_job, workspace.reporter()),
        .expect = workspace.manifest().expect};
    return upload(workspace, *storage_at(workspace, address, spark_options), prepared.environment(), record);
}

StringMap published_settings(Workspace& workspace, const Strings& spark_options) {
    refuse_application(spark_options);
    const auto published = open_published(workspace, spark_options);
    if (!published) {
        throw Error("these settings are for a published environment, and --env names none")
            .with_hint("run `fatwood publish URI`, then `fatwood --env ADDRESS export conf`")
            .as_usage();
    }
    const Strings& secrets = published->environment.secret_names;
    if (!secrets.empty())
        workspace.reporter().warning("each job's driver needs these secrets as variables: " + join(secrets, ", "));
    SubmitLine line({}, shareable_settings(published->record.settings, k_give_with_each_job, workspace.reporter()), {});
    wire_published(line, published->address.root, published->record.files);
    return line.settings();
}

}  // namespace fatwood
