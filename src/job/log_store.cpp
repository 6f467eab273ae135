#include "job/log_store.hpp"

#include <unistd.h>

#include "base/digest.hpp"
#include "base/files.hpp"

namespace fatwood {
namespace {

constexpr size_t k_runs_kept = 100;

fs::path store_in(const fs::path& cache) {
    return cache / "logs-v1";
}

fs::path real_path(const fs::path& manifest) {
    return manifest.empty() ? manifest : fs::weakly_canonical(fs::absolute(manifest));
}

Strings applications_in(const fs::path& run) {
    return split_lines(read_file_if_present(run / "applications").value_or(""));
}

// The driver's scripts ran before Spark had named the application, and serve all that the run started.
ScriptRuns logs_of(const fs::path& folder, const std::string& application) {
    ScriptRuns runs = read_script_runs(folder);
    const Strings started = applications_in(folder);
    for (ScriptRun& run : runs) {
        if (run.application.empty())
            run.application = application.empty() && started.size() == 1 ? started[0] : application;
    }
    std::erase_if(runs, [&](const ScriptRun& run) { return !application.empty() && run.application != application; });
    return runs;
}

}  // namespace

RunLog::RunLog(const fs::path& cache, const fs::path& manifest) : m_manifest(real_path(manifest)) {
    const auto now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
    m_folder = store_in(cache) / fmt::format("{:017}-{}", now, getpid());
}

void RunLog::create_folder() {
    const std::vector<fs::path> older = list_folder(m_folder.parent_path());
    for (size_t i = 0; i + k_runs_kept <= older.size(); ++i) remove_tree(older[i]);
    fs::create_directories(m_folder);
    fs::permissions(m_folder, fs::perms::owner_all);
    write_file(m_folder / "project", m_manifest.native());
    write_file(m_folder / "applications", join(m_applications, "\n"));
}

void RunLog::add(const ScriptRun& run) {
    const std::lock_guard guard(m_mutex);
    if (m_runs.empty()) create_folder();
    const std::string name = digest_of_fields({run.executor == "driver" ? "" : run.application, run.executor,
                                               run.script, std::to_string(run.started)})
                                 .hex();
    // In local mode, the executor reports again what the driver ran.
    if (run.is_earlier && m_runs.contains(name)) return;
    replace_file(m_folder / (name.substr(0, 20) + ".json"), encode(run), Durability::survives_kill);
    (m_runs[name] = run).output = std::string();
}

void RunLog::add_application(const std::string& application) {
    const std::lock_guard guard(m_mutex);
    if (application.empty() || contains(m_applications, application)) return;
    m_applications.push_back(application);
    if (!m_runs.empty()) replace_file(m_folder / "applications", join(m_applications, "\n"), Durability::survives_kill);
}

ScriptRuns RunLog::runs() {
    const std::lock_guard guard(m_mutex);
    ScriptRuns runs;
    for (const auto& [name, run] : m_runs) runs.push_back(run);
    return runs;
}

ScriptRuns stored_logs(const fs::path& cache, const fs::path& manifest, const std::string& application) {
    constexpr size_t k_applications_shown = 5;
    const std::vector<fs::path> folders = list_folder(store_in(cache));
    Strings recent;
    for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
        const Strings applications = applications_in(*folder);
        const bool is_wanted = application.empty() ? manifest.empty() || read_file_if_present(*folder / "project") ==
                                                                             real_path(manifest).native()
                                                   : contains(applications, application);
        if (is_wanted) return logs_of(*folder, application);
        if (recent.size() < k_applications_shown) recent.insert(recent.end(), applications.begin(), applications.end());
    }
    throw Error("there are no init scripts' logs {}", !application.empty()
                                                          ? fmt::format("of the application '{}'", application)
                                                      : manifest.empty() ? "on this machine"
                                                                         : "of this project")
        .with_hint(recent.empty() ? "they are kept when a job with [[init]] scripts is submitted from here"
                                  : "--app takes one of the recent applications: " + join(recent, ", "));
}

}  // namespace fatwood
