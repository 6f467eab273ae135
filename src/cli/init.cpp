#include "cli/command.hpp"
#include "interop/new_project.hpp"
#include "project/field.hpp"

namespace fatwood {
namespace {

int run_init(Invocation& call) {
    fs::path path = call.workspace.options().manifest;
    if (path.empty() || !path.has_filename() || fs::is_directory(path)) path /= "fatwood.toml";
    if (!call.workspace.options().profile.empty()) {
        throw Error("`fatwood init` writes no profile").with_hint("add [profile.NAME] tables afterwards").as_usage();
    }
    const Draft draft = create_project(path, call.values("--from"), call.value("--runtime"));
    Strings files{shown_path(draft.manifest.path)};
    for (const auto& [name, script] : draft.scripts) files.push_back(shown_path(draft.manifest.folder() / name));
    const std::string& runtime = draft.manifest.target.runtime;
    if (call.wants_json()) {
        call.console.print_json(Json::object({{"files", files}, {"target", runtime}, {"notes", draft.notes}}));
        return 0;
    }
    for (const std::string& note : draft.notes) call.console.warning(note);
    call.console.print(fmt::format("Wrote {} for {}", join(files, " and "), runtime));
    call.console.status(call.has("--from") ? "Next: read it through, then run `fatwood lock`"
                                           : "Next: `fatwood add PACKAGE`, then `fatwood submit job.py`");
    return 0;
}

const Registration k_init({
    .name = "init",
    .summary = "Write a new fatwood.toml, empty or from the files that you have",
    .examples = "fatwood init\n"
                "fatwood init --runtime databricks-15.4\n"
                "fatwood init --from requirements.txt --from init.sh --from spark-defaults.conf",
    .parameters = {{"--from",
                    "Import requirements, a conda environment or list, pyproject.toml, Databricks JSON, "
                    "spark-defaults.conf or a shell script; may be repeated",
                    Takes::many_values},
                   {"--runtime", "The cluster, from `fatwood target list` (default: this machine's Spark)",
                    Takes::one_value}},
    .run = run_init,
});

}  // namespace
}  // namespace fatwood
