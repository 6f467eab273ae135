#pragma once

#include "diagnose/explainer.hpp"
#include "workspace/workspace.hpp"

namespace fatwood {

// Reads along with a job's output, so that a failure can be explained without keeping the log.
class FailureWatch {
public:
    explicit FailureWatch(Workspace& workspace) : m_workspace(workspace) {}

    void feed(Stream stream, std::string_view data);
    // Nothing where the job succeeded, printed nothing, or was told to stop.
    std::optional<Explanation> explain(int status);

    // Adds what lies behind an init script's failure, where the output in `error` shows it.
    static void add_cause(Error& error);

private:
    Workspace& m_workspace;
    std::optional<Explainer> m_explainer;
};

}  // namespace fatwood
