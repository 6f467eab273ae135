#pragma once

#include <set>

#include "job/events.hpp"
#include "job/log_store.hpp"
#include "workspace/workspace.hpp"

namespace fatwood {

// Keeps a job's init scripts' logs, and tells the user of them.
class ScriptWatch {
public:
    explicit ScriptWatch(Workspace& workspace)
        : m_reporter(workspace.reporter()), m_log(workspace.cache(), workspace.manifest().path) {}

    void on_driver(ScriptRun run);
    void handle(const JobEvent& event);
    // Without a word, for an event that is heard of after the job. Returns the run, where the event is of one.
    std::optional<ScriptRun> keep(const JobEvent& event);
    // The failure of one of the driver's scripts, in the words used for an executor's. Other errors stay as they are.
    Error named(const Error& error);
    // A short job can finish on some executors while others are still being set up.
    void warn_of_unfinished();

private:
    Reporter& m_reporter;
    RunLog m_log;
    std::set<std::string> m_announced;
    std::set<std::string> m_dropped_nodes;
};

}  // namespace fatwood
