#include "diagnose/failure_watch.hpp"

#include <csignal>

namespace fatwood {

void FailureWatch::feed(Stream stream, std::string_view data) {
    // Launching may change the lock, so it is read only once the job runs.
    if (!m_explainer) {
        m_explainer.emplace(JobBackground{
            .lock = m_workspace.has_manifest() ? read_lock(m_workspace.manifest().lock_path()) : std::nullopt,
            .ran_in_environment = true});
    }
    m_explainer->feed(stream, data);
}

std::optional<Explanation> FailureWatch::explain(int status) {
    const bool was_stopped = status == 128 + SIGINT || status == 128 + SIGTERM;
    if (status == 0 || was_stopped || !m_explainer) return std::nullopt;
    return m_explainer->finish();
}

void FailureWatch::add_cause(Error& error) {
    if (error.code != "init-script-failed") return;
    Explainer explainer;
    explainer.feed(Stream::output, join(error.details, "\n"));
    const Findings findings = explainer.finish().findings;
    if (findings.empty() || findings[0].code == error.code) return;
    error.with_detail(fmt::format("likely cause ({}): {}\n{}", findings[0].code, findings[0].summary, findings[0].fix));
}

}  // namespace fatwood
