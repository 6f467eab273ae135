#include "setup/scripts/init_scripts.hpp"

#include <unistd.h>

#include <condition_variable>
#include <thread>

#include "os/process.hpp"
#include "setup/scripts/exports.hpp"
#include "setup/scripts/output.hpp"

namespace fatwood {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr uint64_t k_largest_exports = 1'000'000;

bool runs_on(const InitScript& script, Role role) {
    return script.on == "all" || role == Role::local || (script.on == "driver") == (role == Role::driver);
}

// We read the shebang ourselves, so that a missing interpreter is named. One pipe keeps the two streams in order.
Strings command_for(const InitScript& script, const fs::path& path) {
    Strings words =
        script.text.starts_with("#!") ? split_words(split_once(script.text.substr(2), '\n').first) : Strings();
    if (words.empty()) words = {"bash"};
    words.insert(words.begin(), {"/bin/sh", "-c", R"(exec "$@" 2>&1)", script.name});
    words.push_back(path);
    return words;
}

// A script while it runs. It is reported now and then, ever more rarely, so that one whose job ends first leaves a log.
class Progress {
public:
    Progress(ScriptRun run, const SetUp& context)
        : m_run(std::move(run)), m_context(context), m_output(context.secrets) {
        m_run.started = std::chrono::system_clock::now().time_since_epoch() / 1us;
        m_context.on_script(m_run);
        m_ticker = std::jthread([this](const std::stop_token& stop) { tick(stop); });
    }

    void append(std::string_view data) {
        const std::lock_guard guard(m_mutex);
        m_output.append(data);
    }

    ScriptRun finish(const Outcome& outcome) {
        m_ticker = {};
        update(m_output.text());
        m_run.exit_status = outcome.timed_out ? 0 : outcome.status;
        m_run.state = outcome.timed_out ? ScriptState::timed_out
                      : outcome.ok()    ? ScriptState::succeeded
                                        : ScriptState::failed;
        return m_run;
    }

private:
    void update(std::string output) {
        m_run.output = std::move(output);
        m_run.seconds = std::chrono::duration<double>(Clock::now() - m_start).count();
    }

    void tick(const std::stop_token& stop) {
        std::condition_variable_any sleeper;
        std::unique_lock lock(m_mutex);
        for (auto pause = 500ms; !sleeper.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
             pause += pause / 2) {
            update(m_output.whole_lines());
            try {
                m_context.on_script(m_run);
            } catch (const std::exception&) {
                return;  // The last report meets the same fault, on a thread that can raise it.
            }
        }
    }

    ScriptRun m_run;
    const SetUp& m_context;
    const Clock::time_point m_start = Clock::now();
    std::mutex m_mutex;
    ScriptOutput m_output;
    std::jthread m_ticker;
};

Error describe_failure(const InitScript& script, const ScriptRun& run) {
    constexpr size_t k_lines_shown = 20;
    constexpr size_t k_bytes_shown = 4000;
    const bool is_late = run.state == ScriptState::timed_out;
    Error error("the init script '{}' {}", script.name,
                is_late                ? fmt::format("timed out after {} s", script.timeout_seconds)
                : run.exit_status != 0 ? fmt::format("ended with exit status {}", run.exit_status)
                                       : "exported something that cannot be read");
    const std::string ending = last_lines(run.output, k_lines_shown);
    if (!ending.empty()) error.with_detail(ending.substr(ending.size() - std::min(ending.size(), k_bytes_shown)));
    return error.with_code("init-script-failed")
        .with_hint(fmt::format("{}`fatwood logs --failed` shows its output",
                               is_late ? "raise its `timeout` if it needs longer; " : ""));
}

void run_script(const InitScript& script, int64_t position, StringMap& variables, const Strings& secret_names,
                const SetUp& context, InitResult& result) {
    const TempDir scratch(context.store.scratch());
    fs::create_directories(scratch.path() / "script");
    fs::create_directories(scratch.path() / "work");
    const fs::path path = scratch.path() / "script" / script.name;
    write_file(path, script.text, 0700);
    // In memory, as an export may hold a secret.
    const File exports = memory_file("$FATWOOD_ENV");
    variables["FATWOOD_ENV"] = path_of(exports);

    Progress progress({.script = script.name, .position = position}, context);
    ScriptRun finished = progress.finish(run({.arguments = command_for(script, path),
                                              .variables = variables,
                                              .folder = scratch.path() / "work",
                                              .timeout = std::chrono::seconds(script.timeout_seconds),
                                              .on_output = [&](Stream, auto data) { progress.append(data); }}));
    try {
        const std::string text = finished.has_failed() ? "" : exports.read_to_end(k_largest_exports);
        for (const Variable& exported : parse_exports(text)) {
            if (contains(secret_names, exported.name)) throw Error("{} is one of the [secrets]", exported.name);
            result.exports.push_back(as_setting(exported, variables, secret_names));
            variables[exported.name] = exported.value;
        }
    } catch (const Error& error) {
        finished.state = ScriptState::failed;
        finished.output += fmt::format("fatwood: {}\n", error.full_text());
    }
    context.on_script(finished);
    if (finished.has_failed()) throw describe_failure(script, finished);
    result.runs.push_back(std::move(finished));
}

}  // namespace

std::string name_of(Role role) {
    return role == Role::driver ? "driver" : role == Role::executor ? "executor" : "local";
}

std::vector<InitScript> scripts_for(const Environment& environment, Role role) {
    std::vector<InitScript> scripts = environment.init_scripts;
    std::erase_if(scripts, [&](const InitScript& script) { return !runs_on(script, role); });
    return scripts;
}

InitResult run_init_scripts(const Environment& environment, StringMap variables, const SetUp& context) {
    InitResult result;
    variables["FATWOOD_NODE"] = context.host.empty() ? host_name() : context.host;
    int64_t position = 0;
    for (const InitScript& script : environment.init_scripts) {
        ++position;
        if (runs_on(script, context.role))
            run_script(script, position, variables, environment.secret_names, context, result);
    }
    return result;
}

}  // namespace fatwood
