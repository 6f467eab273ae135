#include "cli/command.hpp"
#include "diagnose/capture.hpp"
#include "machine/target_file.hpp"
#include "project/toml.hpp"

namespace fatwood {
namespace {

int capture(Invocation& call) {
    const fs::path path = call.value("FILE");
    const Capture result = capture_target(call.workspace, path, call.forwarded);
    const TargetFile file(path);
    if (call.wants_json()) {
        call.console.print_json(to_json(result.drift)
                                    .set("file", path.native())
                                    .set("bytes", uint64_t{fs::file_size(path)})
                                    .set("node", result.node)
                                    .set("facts", file.facts()));
        return 0;
    }
    std::vector<Strings> rows{{"captured", result.node}};
    for (const auto& [fact, value] : file.facts()) rows.push_back({replace_all(fact, "_", " "), value});
    rows.push_back({"jars", std::to_string(file.jar_names().size())});
    rows.push_back({"libraries", std::to_string(file.libraries().size())});
    call.console.print_table(rows);
    call.console.report_findings(result.drift);
    call.console.status(fmt::format("Wrote {} ({}). To lock and check for it, set file = {} under [target].", path,
                                    human_bytes(fs::file_size(path)),
                                    toml_string(fs::proximate(path, call.workspace.manifest().folder()).native())));
    return 0;
}

const Registration k_capture({
    .name = "target capture",
    .summary = "Record a live cluster's classes, libraries and packages in a file; takes spark-submit's options",
    .examples = "fatwood target capture prod.target --master yarn\n"
                "fatwood target capture prod.target --master spark://master:7077",
    .parameters = {{"FILE", "The file to write, for `file` under [target]", Takes::one_value, true}},
    .forwards = Forwards::unknown_options,
    .run = capture,
});

}  // namespace
}  // namespace fatwood
