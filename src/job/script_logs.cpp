#include "job/script_logs.hpp"

#include <fmt/chrono.h>
#include <re2/re2.h>

#include "base/files.hpp"

namespace fatwood {
namespace {

auto order_of(const ScriptRun& run) {
    return std::tuple(run.executor != "driver", run.application, run.host, run.executor.size(), run.executor,
                      run.position, run.started);
}

void keep_matching(ScriptRuns& runs, std::string_view kind, const std::string& name,
                   const std::function<Strings(const ScriptRun&)>& names_of) {
    if (name.empty()) return;
    std::set<std::string> known;
    std::erase_if(runs, [&](const ScriptRun& run) {
        const Strings names = names_of(run);
        known.insert(names.front());
        return !contains(names, name);
    });
    if (!runs.empty()) return;
    throw Error("this run has no log of the {} '{}'", kind, name)
        .with_hint("it has " + join({known.begin(), known.end()}, ", "));
}

std::string status_of(const ScriptRun& run) {
    switch (run.state) {
        case ScriptState::succeeded:
            return "ok";
        case ScriptState::failed:
            return fmt::format("failed (exit {})", run.exit_status);
        case ScriptState::timed_out:
            return "timed out";
        case ScriptState::unknown:
            return "not recorded";
        default:
            return "unfinished";
    }
}

std::string start_of(const ScriptRun& run) {
    if (run.started == 0) return "-";
    const std::time_t seconds = run.started / 1'000'000;
    return fmt::format("{:%F %T} UTC{}", fmt::gmtime(seconds), run.is_earlier ? " (earlier)" : "");
}

// Colours go, and a progress bar leaves only its last state.
std::string plain(std::string text) {
    static const RE2 k_unwanted(R"(\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x{9f}])");
    static const RE2 k_line_end(R"(\r+(\n|$))");
    RE2::GlobalReplace(&text, k_line_end, "\n");
    Strings lines = split(text, '\n');
    for (std::string& line : lines) {
        line.erase(0, line.rfind('\r') + 1);
        RE2::GlobalReplace(&line, k_unwanted, "");
    }
    if (!lines.empty() && lines.back().empty()) lines.pop_back();
    return join(lines, "\n");
}

}  // namespace

ScriptRuns read_script_runs(const fs::path& folder) {
    ScriptRuns runs;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.path().extension() != ".json") continue;
        try {
            runs.push_back(decode<ScriptRun>(read_file(entry.path()), "the log"));
        } catch (Error& error) {
            throw error.at(entry.path());
        }
    }
    std::ranges::sort(runs, {}, order_of);
    return runs;
}

ScriptRuns select_runs(ScriptRuns runs, const LogFilter& filter) {
    keep_matching(runs, "cluster", filter.cluster, [](const ScriptRun& run) { return Strings{run.application}; });
    keep_matching(runs, "node", filter.node,
                  [](const ScriptRun& run) { return Strings{run.node(), run.host, run.executor}; });
    keep_matching(runs, "script", filter.script, [](const ScriptRun& run) { return Strings{run.script}; });
    if (filter.only_failed) std::erase_if(runs, [](const ScriptRun& run) { return !run.has_failed(); });
    return runs;
}

std::vector<Strings> log_table(const ScriptRuns& runs) {
    std::vector<Strings> rows{{"APPLICATION", "NODE", "SCRIPT", "STATUS", "TIME", "STARTED"}};
    for (const ScriptRun& run : runs) {
        rows.push_back({run.application.empty() ? "-" : plain(run.application), plain(run.node()), plain(run.script),
                        status_of(run), run.state == ScriptState::unknown ? "-" : fmt::format("{:.1f} s", run.seconds),
                        start_of(run)});
    }
    return rows;
}

std::string log_text(const ScriptRuns& runs) {
    const auto identity = [](const ScriptRun& run) {
        return std::tuple(run.host, run.script, run.started, run.started == 0 ? run.application : "");
    };
    std::map<decltype(identity(runs.front())), Strings> nodes;
    for (const ScriptRun& run : runs) nodes[identity(run)].push_back(run.node());
    Strings sections;
    for (const ScriptRun& run : runs) {
        const auto sharing = nodes.extract(identity(run));
        if (sharing.empty()) continue;
        sections.push_back(plain(fmt::format("==> {} on {}: {}\n{}", run.script, join(sharing.mapped(), ", "),
                                             status_of(run), run.output.empty() ? "(no output)" : run.output)));
    }
    return join(sections, "\n\n");
}

}  // namespace fatwood
