#include "job/script_watch.hpp"

#include "os/process.hpp"

namespace fatwood {

void ScriptWatch::on_driver(ScriptRun run) {
    run.host = host_name();
    run.executor = "driver";
    if (run.state == ScriptState::unfinished && run.seconds == 0)
        m_reporter.status(fmt::format("running the init script '{}' here", run.script));
    m_log.add(run);
}

std::optional<ScriptRun> ScriptWatch::keep(const JobEvent& event) {
    m_log.add_application(event.application);
    if (event.kind() == "dropped") m_dropped_nodes.insert(event.node());
    if (event.kind() != "script") return std::nullopt;
    ScriptRun run = decode<ScriptRun>(event.details.dump(), "a node's report");
    run.application = event.application;
    run.host = event.host;
    run.executor = event.executor;
    m_log.add(run);
    return run;
}

void ScriptWatch::handle(const JobEvent& event) {
    const auto kept = keep(event);
    if (!kept) return;
    const ScriptRun& run = *kept;
    // A line for each executor would bury a large cluster's output.
    if (!run.is_earlier && m_announced.insert(run.script).second)
        m_reporter.status(fmt::format("running the init script '{}' on the executors", run.script));
    if (!run.is_earlier && run.state == ScriptState::succeeded)
        m_reporter.verbose(fmt::format("{} ran '{}' in {:.1f} s", run.node(), run.script, run.seconds));
}

Error ScriptWatch::named(const Error& error) {
    const ScriptRuns runs = m_log.runs();
    const auto failed = std::ranges::find_if(runs, &ScriptRun::has_failed);
    return failed == runs.end() ? error : failure_on(failed->node(), error);
}

void ScriptWatch::warn_of_unfinished() {
    ScriptRuns runs = m_log.runs();
    std::erase_if(runs, [&](const ScriptRun& run) {
        return run.state != ScriptState::unfinished || m_dropped_nodes.contains(run.node());
    });
    if (runs.empty()) return;
    m_reporter.warning(fmt::format(
        "the job ended while the init script '{}' was still running on {}{}; see `fatwood logs`", runs[0].script,
        runs[0].node(), runs.size() > 1 ? " and " + counted(runs.size() - 1, "other executor") : ""));
}

}  // namespace fatwood
