#include "cli/command.hpp"
#include "diagnose/failure_watch.hpp"
#include "job/run.hpp"
#include "workspace/job_manifest.hpp"

namespace fatwood {
namespace {

int submit(Invocation& call) {
    if (call.forwarded.empty()) {
        throw Error("`fatwood submit` needs an application").with_hint("for example: fatwood submit job.py").as_usage();
    }
    choose_manifest_for(call.workspace, applications_in(call.forwarded));
    FailureWatch watch(call.workspace);
    const auto relay = [&](Stream stream, std::string_view data) {
        call.console.relay(stream, data);
        watch.feed(stream, data);
    };
    int status = 0;
    try {
        status = run_job(call.workspace, {.arguments = call.forwarded, .on_output = relay});
    } catch (Error& error) {
        FailureWatch::add_cause(error);
        throw;
    }
    if (const auto explanation = watch.explain(status)) {
        call.console.status(fmt::format("the job failed with status {}", status));
        if (explanation->findings.empty()) call.console.status(explanation->statement);
        call.console.report_findings(explanation->findings);
    }
    return status;
}

const Registration k_submit(
    {.name = "submit",
     .summary = "Run a job in the environment; takes spark-submit's own arguments",
     .examples = "fatwood submit job.py\n"
                 "fatwood --locked submit --master spark://master:7077 job.py --day 2026-01-31\n"
                 "fatwood submit --class com.example.Etl etl.jar",
     .forwards = Forwards::everything,
     .run = submit});

}  // namespace
}  // namespace fatwood
