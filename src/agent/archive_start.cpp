#include "agent/archive_start.hpp"

#include "os/process.hpp"
#include "setup/set_up.hpp"

namespace fatwood {
namespace {

// Set while we assemble. An init script, or the search for the node's own Python, may follow PYSPARK_PYTHON back to us,
// and would then wait for our lock or recur for ever.
constexpr const char* k_starting_variable = "FATWOOD_ARCHIVE_STARTING";

// Spark starts to read a daemon's standard error only once the daemon is up, so filling that pipe would hang the task.
class BriefLog : public Reporter {
public:
    void warning(const std::string& message) override { say("warning: " + message); }

    void script(const ScriptRun& run) {
        if (run.state != ScriptState::succeeded || run.is_earlier) return;
        const std::string_view ending = trim(run.output);
        say(fmt::format("the init script '{}' ran in {:.1f} s{}{}", run.script, run.seconds, ending.empty() ? "" : "\n",
                        ending.substr(ending.size() - std::min(ending.size(), k_bytes_per_script))));
    }

private:
    static constexpr size_t k_bytes_per_script = 4000;
    static constexpr size_t k_bytes_in_all = 32'000;

    void say(const std::string& message) {
        const std::string line = fmt::format("fatwood: {}\n", message);
        if ((m_bytes += line.size()) <= k_bytes_in_all) fmt::print(stderr, "{}", line);
    }

    std::atomic<size_t> m_bytes = 0;
};

fs::path archive_root() {
    return own_executable().parent_path().parent_path();
}

Environment environment_in(const fs::path& root) {
    const Json marker = Json::parse(read_file(root / k_archive_marker), k_archive_marker);
    if (marker["format"].integer() != k_archive_format) {
        throw Error("{} holds parts of two archives", root).with_hint("unpack the archive into an empty folder");
    }
    return read_environment(root / marker["description"].text());
}

// Spark marks only its Python workers. Otherwise Python is a driver's, and `run` is what a task starts.
Role role_of(bool is_python) {
    const auto marks_worker = [](const auto& entry) { return entry.first.starts_with("PYTHON_WORKER_FACTORY_"); };
    if (std::ranges::any_of(current_variables(), marks_worker)) return Role::executor;
    const std::string given = variable("FATWOOD_ROLE");
    if (given == "local") return Role::local;
    return given == "driver" || (given.empty() && is_python) ? Role::driver : Role::executor;
}

Assembled set_up_archive(const fs::path& root, Role role) {
    BriefLog log;
    LayerFolder layers(root / "layers");
    const Store store = Store::choose({}, log);
    SetUp context{store, layers, log, role};
    context.on_script = [&](const ScriptRun& run) { log.script(run); };
    context.how_to_give_secrets =
        "an archive holds no secrets: have the platform set it on the driver and the executors";
    context.how_to_replace_layers = "copy the archive to the cluster again, or export it again";
    return set_up(environment_in(root), context);
}

}  // namespace

void keep_descriptors_across_exec() {
    for (const fs::path& entry : list_folder("/proc/self/fd")) fcntl(std::stoi(entry.filename()), F_SETFD, 0);
}

bool is_in_archive() {
    std::error_code unreadable;
    return fs::exists(archive_root() / k_archive_marker, unreadable);
}

void start_from_archive(Strings arguments) {
    const fs::path self = arguments[0];
    const bool is_python = self.filename() != "run";
    if (!is_python && arguments.size() < 2) throw Error("usage: {} COMMAND [ARGUMENT]...", self).as_usage();
    if (!variable(k_starting_variable).empty()) {
        throw Error("{} was started by its own set-up", self).with_hint("in an init script, run plain `python`");
    }
    setenv(k_starting_variable, "1", 1);
    Assembled assembled = set_up_archive(archive_root(), role_of(is_python));
    assembled.variables.erase(k_starting_variable);

    if (!is_python) {
        arguments.erase(arguments.begin());
    } else {
        arguments[0] = assembled.python.empty() ? "python3" : assembled.python;
    }
    keep_descriptors_across_exec();
    exec(arguments, assembled.variables);
}

}  // namespace fatwood
