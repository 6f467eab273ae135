#include "export/publish.hpp"

#include "release/shareable.hpp"
#include "route/remote_driver.hpp"

namespace fatwood {
namespace {

Origin origin_for_storage(Workspace& workspace, const Strings& spark_options) {
    refuse_application(spark_options,
                       "give only what Hadoop's client needs to reach the storage, such as --conf and --jars");
    return open_origin(workspace, spark_options);
}

}  // namespace

Publishing publish(Workspace& workspace, const std::string& typed_address, const Strings& spark_options) {
    const std::string address = storage_address(typed_address);
    Origin origin = origin_for_storage(workspace, spark_options);
    if (!origin.terms.place) workspace.require_manifest();
    Release release = shareable(origin.release({"nothing was published"}), workspace);
    Bundle bundle = bundle_of(release, workspace.cache(), Plugin::with);
    const Digest id = release.environment.id();
    const Target& target = release.target;
    bundle.entry_text = format_publication(
        {id, bundle.files(), {target.name, target.spark, target.java}, release.terms.settings, release.terms.expect});
    bundle.entry_name = name_of_publication(id, bundle.entry_text);

    const Access access = access_for(origin.workspace, origin.terms.settings, spark_options);
    const Pushed pushed = push(bundle, *open_repository(address, access), workspace.cache());
    return {parse_published_address(pushed.root + "/" + bundle.entry_name), pushed};
}

StringMap published_settings(Workspace& workspace, const Strings& spark_options) {
    const Terms terms = origin_for_storage(workspace, spark_options).terms;
    if (!terms.place) {
        throw Error("these settings are for a published environment, and --env names none")
            .with_hint("run `fatwood publish URI`, then `fatwood --env ADDRESS export conf`")
            .as_usage();
    }
    Strings secrets;
    for (const SecretSpec& secret : terms.secrets) secrets.push_back(secret.name);
    if (!secrets.empty())
        workspace.reporter().warning("each job's driver needs these secrets as variables: " + join(secrets, ", "));
    SubmitLine line({}, shareable_settings(terms.settings, workspace.reporter()), {});
    add_published(line, *terms.place);
    return line.settings();
}

}  // namespace fatwood
