#pragma once

#include "wire/events.hpp"

namespace fatwood {

// A run stays `unfinished` where its node was stopped, or its job ended, before the script did.
// It is `unknown` where a platform ran the script and kept only its output.
enum class ScriptState { unfinished, succeeded, failed, timed_out, unknown };
inline constexpr std::array<std::string_view, 5> k_script_states{"unfinished", "succeeded", "failed", "timed-out",
                                                                 "unknown"};

// One init script on one node: what the node keeps, what it sends to the submitter, and what `logs` shows.
struct ScriptRun {
    std::string script;
    int64_t position = 0;  // among the manifest's scripts, from 1
    ScriptState state = ScriptState::unfinished;
    int64_t exit_status = 0;
    int64_t started = 0;  // microseconds since 1970
    double seconds = 0;
    std::string output;  // both streams, masked and capped

    // Of whoever reports it.
    std::string application, host, executor;  // the executor is "driver" on the driver
    bool is_earlier = false;                  // it found the script done, by another job or executor

    bool has_failed() const { return state == ScriptState::failed || state == ScriptState::timed_out; }
    std::string node() const { return node_name(host, executor); }

    bool operator==(const ScriptRun&) const = default;
};

// Before each report of an [[init]] script in a platform's log, and before each line of that script's output.
inline constexpr std::string_view k_script_report_mark = "fatwood: script ";
inline constexpr std::string_view k_script_output_mark = "    | ";

}  // namespace fatwood
