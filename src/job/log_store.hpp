#pragma once

#include <mutex>

#include "base/reporter.hpp"
#include "job/script_logs.hpp"

// The init scripts' logs of the last runs started from this machine. <cache>/logs-v1/<start time>/ holds one run:
//   project        the manifest's path
//   applications   the ids of its Spark applications, one a line
//   *.json         a ScriptRun each
namespace fatwood {

// Keeps one run's logs as they arrive. A run that has none leaves nothing. May be called from any thread.
class RunLog {
public:
    RunLog(const fs::path& cache, const fs::path& manifest);

    // Replaces an older report of the same run of a script.
    void add(const ScriptRun& run);
    void add_application(const std::string& application);
    // The last report of each, without its output.
    ScriptRuns runs();

private:
    void create_folder();

    std::mutex m_mutex;
    fs::path m_folder, m_manifest;
    Strings m_applications;
    std::map<std::string, ScriptRun> m_runs;
};

// The logs of the application, or else of the manifest's last run, or with no manifest of anyone's.
ScriptRuns stored_logs(const fs::path& cache, const fs::path& manifest, const std::string& application);

}  // namespace fatwood
