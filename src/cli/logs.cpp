#include "cli/command.hpp"
#include "diagnose/delivered_logs.hpp"
#include "job/log_store.hpp"

namespace fatwood {
namespace {

// The manifest is not read: logs are wanted most while it is being mended.
fs::path manifest_path(const Options& options) {
    if (!options.published.empty()) return {};
    if (options.manifest.empty()) return find_manifest(fs::current_path()).value_or("");
    return fs::is_directory(options.manifest) ? options.manifest / "fatwood.toml" : options.manifest;
}

ScriptRuns chosen_runs(Invocation& call) {
    const std::string application = call.value("--app");
    LogFilter filter{call.value("--node"), call.value("--script"), call.has("--failed")};
    if (!call.has("--from")) {
        return select_runs(stored_logs(call.workspace.cache(), manifest_path(call.workspace.options()), application),
                           filter);
    }
    filter.cluster = application;
    return select_runs(read_delivered_logs(call.value("--from"), call.console), filter);
}

int show_logs(Invocation& call) {
    const ScriptRuns runs = chosen_runs(call);
    if (call.wants_json()) {
        call.console.print_json(Json::object({{"logs", as_json(runs)}}));
    } else if (runs.empty()) {
        call.console.status(call.has("--from") ? "no script is known to have failed" : "no script failed");
    } else {
        call.console.print_table(log_table(runs));
        call.console.print("\n" + log_text(runs));
    }
    return 0;
}

const Registration k_logs({
    .name = "logs",
    .summary = "Show each node's init scripts: their status, time and output",
    .examples = "fatwood logs\n"
                "fatwood logs --failed\n"
                "fatwood logs --app app-20260131120000-0007 --node worker-3 --script warm-model\n"
                "fatwood logs --from cluster-logs",
    .parameters = {{"--app", "A Spark application's id; this project's last run by default", Takes::one_value},
                   {"--node", "A host, an executor's id, or `driver`", Takes::one_value},
                   {"--script", "A script's name", Takes::one_value},
                   {"--failed", "Only scripts that failed or timed out"},
                   {"--from", "A copy of the logs that Databricks, EMR or Dataproc delivered; --app is then a cluster",
                    Takes::one_value}},
    .run = show_logs,
});

}  // namespace
}  // namespace fatwood
