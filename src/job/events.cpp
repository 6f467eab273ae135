#include "job/events.hpp"

#include <condition_variable>

namespace fatwood {

EventFollower::EventFollower(const fs::path& job_folder, std::function<void(const JobEvent&)> handle,
                             Reporter& reporter)
    : m_file(File::open(job_folder / "events", O_RDONLY | O_CREAT, 0600)),
      m_handle(std::move(handle)),
      m_reporter(reporter) {
    m_thread = std::jthread([this](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        for (std::condition_variable_any sleeper; !stop.stop_requested(); drain()) {
            sleeper.wait_for(lock, stop, std::chrono::milliseconds(100), [] { return false; });
        }
    });
}

void EventFollower::finish() {
    m_thread = {};
    drain();
}

void EventFollower::drain() {
    const auto hear = [&](const std::string& line) {
        try {
            const Strings fields = split(line, '\t');
            m_handle({fields.at(0), fields.at(1), fields.at(2), Json::parse(fields.at(3), "a node's report")});
        } catch (const std::exception& error) {
            m_reporter.warning(error.what());
        }
    };
    std::array<char, 1 << 16> buffer;
    while (const size_t count = m_file.read_some(buffer)) feed_lines(m_partial_line, {buffer.data(), count}, hear);
}

void SetUpReport::handle(const JobEvent& event) {
    if (event.kind() == "progress") {
        m_done_and_total[event.executor] = {event.details["done"].integer(), event.details["total"].integer()};
        show_progress();
    } else if (event.kind() == "ready") {
        if (m_done_and_total.erase(event.executor) > 0) show_progress();
        // In local mode the executor is the driver, whose environment we made ourselves.
        if (event.executor != "driver" || event.details["role"].text() == "driver")
            m_reporter.status(fmt::format("{} {}", event.node(),
                                          decode<Readiness>(event.details.dump(), "a node's report").in_words()));
        const Strings fetched = event.details["fetched_packages"].strings();
        if (!fetched.empty()) m_reporter.verbose(fmt::format("{} fetched {}", event.node(), join(fetched, ", ")));
    } else if (event.kind() == "warning" || event.kind() == "dropped") {
        if (event.kind() == "dropped" && m_done_and_total.erase(event.executor) > 0) show_progress();
        m_reporter.warning(fmt::format("{}: {}", event.node(), event.details["message"].text()));
    } else if (event.kind() == "failed") {
        m_failures.insert_or_assign(event.executor, failure_on(event.node(), failure_in(event.details)));
    }
    const bool ends_job = event.kind() == "ending" || (event.kind() == "failed" && event.executor == "driver");
    if (!ends_job || m_fatal_failure) return;
    m_fatal_failure =
        m_failures.contains(event.executor)
            ? m_failures.at(event.executor)
            : Error("set-up failed on {}", event.node()).with_hint("the cause is in the job's output above");
}

std::optional<Error> SetUpReport::any_failure() const {
    return m_failures.empty() ? std::nullopt : std::optional(m_failures.begin()->second);
}

void SetUpReport::show_progress() {
    uint64_t done = 0;
    uint64_t total = 0;
    for (const auto& [executor, amounts] : m_done_and_total) {
        done += amounts.first;
        total += amounts.second;
    }
    m_reporter.progress("Shipping to " + counted(m_done_and_total.size(), "executor"), done, total, Unit::bytes);
}

Error failure_on(const std::string& node, const Error& cause) {
    Error error("set-up failed on {}: {}{}", node, cause.location.empty() ? "" : cause.location + ": ", cause.what());
    error.details = cause.details;
    return error.with_hint(cause.hint).with_code(cause.code);
}

}  // namespace fatwood
