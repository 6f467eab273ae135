#include "job/run.hpp"

#include "cli/command.hpp"
#include "workspace/job_manifest.hpp"

namespace fatwood {
namespace {

// Any other command's arguments could mean anything.
Strings jobs_in(const Strings& command) {
    const Strings arguments(command.begin() + 1, command.end());
    if (command[0] == "spark-submit") return applications_in(arguments);
    if (!command[0].starts_with("python")) return {};
    const auto script = std::ranges::find_if(arguments, [](const std::string& word) { return !word.starts_with('-'); });
    return script != arguments.end() && script->ends_with(".py") ? Strings{*script} : Strings();
}

int run_command(Invocation& call) {
    JobRequest request{.start = Start::command, .program = "", .arguments = call.forwarded, .is_checked = false};
    Strings& words = request.arguments;
    if (!words.empty() && words[0] == "--") words.erase(words.begin());
    if (words.empty())
        throw Error("`fatwood run` needs a command").with_hint("for example: fatwood run pytest").as_usage();
    choose_manifest_for(call.workspace, jobs_in(words));
    if (call.workspace.options().published.empty()) call.workspace.require_manifest();
    // Their options would replace ours unless the two are merged.
    if (contains(Strings{"pyspark", "spark-shell", "spark-sql", "spark-submit"}, words[0])) {
        request.start = words[0] == "spark-submit" ? Start::submission : Start::session;
        request.program = words[0];
        request.is_checked = true;
        words.erase(words.begin());
    }
    return run_job(call.workspace, request);
}

const Registration k_run({.name = "run",
                          .summary = "Run a command here in the environment; a Spark that it starts gets it too",
                          .examples = "fatwood run pytest\nfatwood run pyspark --master spark://master:7077",
                          .forwards = Forwards::everything,
                          .run = run_command});

}  // namespace
}  // namespace fatwood
