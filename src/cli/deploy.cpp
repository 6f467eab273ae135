#include "export/deploy.hpp"

#include "cli/command.hpp"

namespace fatwood {
namespace {

DeployRequest request_of(const Invocation& call) {
    DeployRequest request{.cluster = std::string(trim(call.value("--cluster"))),
                          .is_dry_run = call.has("--dry-run"),
                          .may_restart = call.has("--restart")};
    if (request.cluster.empty()) throw Error("--cluster needs a cluster's id").as_usage();
    if (call.has("--remove")) return request;
    if (!call.has("--volume")) {
        throw Error("--volume is needed, except with --remove")
            .with_hint("for example: --volume " + placeholder_location(Platform::databricks))
            .as_usage();
    }
    request.volume = checked_location(Platform::databricks, call.value("--volume"));
    return request;
}

std::string edit_in_words(const DeployRequest& request, const Deployment& done) {
    const bool is_removal = done.script.empty();
    if (!done.edits)
        return is_removal ? "The cluster has no init script of fatwood's."
                          : "The cluster has this environment already.";
    if (request.is_dry_run) {
        return fmt::format("Would {}{}.",
                           is_removal ? "remove fatwood's init script" : "set the init script " + done.script,
                           !done.restarts        ? ""
                           : request.may_restart ? ", and restart the cluster"
                                                 : ", which needs --restart as the cluster is running");
    }
    return fmt::format("{}. {}.", is_removal ? "Removed fatwood's init script" : "Set the init script " + done.script,
                       done.restarts ? "The cluster is restarting" : "That takes effect when the cluster starts");
}

int deploy(Invocation& call) {
    const DeployRequest request = request_of(call);
    const Deployment done = deploy_to_databricks(call.workspace, request);
    if (call.wants_json()) {
        call.console.print_json(Json::object({{"cluster", request.cluster},
                                              {"dry_run", request.is_dry_run},
                                              {"environment", done.script.empty() ? Json() : done.environment},
                                              {"script", done.script.empty() ? Json() : done.script},
                                              {"uploads", done.uploads},
                                              {"uploaded_bytes", done.uploaded_bytes},
                                              {"edited", done.edits},
                                              {"restarted", done.restarts}}));
        return 0;
    }
    if (!done.script.empty()) {
        call.console.print(fmt::format("{} {} ({}) to {}.", request.is_dry_run ? "Would upload" : "Uploaded",
                                       counted(done.uploads.size(), "file"), human_bytes(done.uploaded_bytes),
                                       request.volume));
    }
    call.console.print(edit_in_words(request, done));
    return 0;
}

const Registration k_deploy({
    .name = "deploy databricks",
    .summary = "Upload the environment to a volume, and add its init script to a Databricks cluster",
    .examples = "fatwood deploy databricks --cluster 0131-120000-abcd1234 --volume /Volumes/main/etl/files/fatwood\n"
                "fatwood deploy databricks --cluster 0131-120000-abcd1234 --remove --restart",
    .parameters = {{"--cluster", "The cluster's id", Takes::one_value, true},
                   {"--volume", "A folder in a Unity Catalog volume", Takes::one_value},
                   {"--dry-run", "Check and say what would be done, and change nothing there"},
                   {"--restart", "Edit a running cluster too, which restarts it"},
                   {"--remove", "Take fatwood's init script off the cluster; the files stay"}},
    .run = deploy,
});

}  // namespace
}  // namespace fatwood
