#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "base/files.hpp"
#include "base/reporter.hpp"
#include "wire/events.hpp"

namespace fatwood {

// Something that an executor's fatwood-node, or the plugin, reported.
struct JobEvent {
    std::string application, executor, host;
    Json details;

    const std::string& kind() const { return details["event"].text(); }
    std::string node() const { return node_name(host, executor); }
};

// Follows the file to which the plugin appends, and calls `handle` from a thread of its own. By the end of `finish`,
// every event has been handled.
class EventFollower {
public:
    EventFollower(const fs::path& job_folder, std::function<void(const JobEvent&)> handle, Reporter& reporter);
    void finish();

private:
    void drain();

    File m_file;
    std::function<void(const JobEvent&)> m_handle;
    Reporter& m_reporter;
    std::string m_partial_line;
    std::jthread m_thread;
};

// Tells the user how the executors' set-up is going, and remembers the failures.
class SetUpReport {
public:
    explicit SetUpReport(Reporter& reporter) : m_reporter(reporter) {}
    void handle(const JobEvent& event);
    // The one that ended the job. An executor that fails once tasks have run is only dropped.
    const std::optional<Error>& fatal_failure() const { return m_fatal_failure; }
    std::optional<Error> any_failure() const;

private:
    void show_progress();

    Reporter& m_reporter;
    std::map<std::string, std::pair<uint64_t, uint64_t>> m_done_and_total;
    std::map<std::string, Error> m_failures;  // by executor
    std::optional<Error> m_fatal_failure;
};

Error failure_on(const std::string& node, const Error& cause);

}  // namespace fatwood
