#pragma once

#include "base/error.hpp"
#include "wire/script_run.hpp"

// Choosing and showing init scripts' logs, wherever they were read from.
namespace fatwood {

using ScriptRuns = std::vector<ScriptRun>;

// Each *.json file at any depth of `folder`, ordered by application, node and script.
ScriptRuns read_script_runs(const fs::path& folder);

struct LogFilter {
    std::string node;  // a host, an executor's id, or "driver"
    std::string script;
    bool only_failed = false;
    std::string cluster;  // which a platform's logs have for an application
};

// A node or script that none of the runs has is an Error that lists those there are.
ScriptRuns select_runs(ScriptRuns runs, const LogFilter& filter);

// The heading comes first.
std::vector<Strings> log_table(const ScriptRuns& runs);
// Each output under a heading, made harmless to a terminal. Executors that shared one run share one heading.
std::string log_text(const ScriptRuns& runs);

}  // namespace fatwood
