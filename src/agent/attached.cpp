#include "agent/attached.hpp"

#include "agent/archive_start.hpp"
#include "agent/probe/probe.hpp"
#include "os/process.hpp"
#include "setup/launcher.hpp"

namespace fatwood {
namespace {

// In the shape that the plugin's events have.
class EventList : public Reporter {
public:
    void warning(const std::string& message) override { add("warning", Json::object({{"message", message}})); }

    void add(std::string_view kind, Json details) {
        const std::lock_guard guard(m_mutex);
        m_events.push(details.set("event", kind));
    }

    std::string text() const { return m_events.dump(); }

private:
    std::mutex m_mutex;
    Json m_events = Json::array();
};

std::string job_python() {
    return value_or(current_variables(), "FATWOOD_JOB_PYTHON", "python3");
}

Assembled set_up_attached(const fs::path& launcher, const StringMap& secrets, EventList& events) {
    const fs::path path = launcher.native() + ".json";
    const auto attachment = decode<Attachment>(read_file(path), path.native());
    // Where the environment lies over the nodes' own Python, that is the one which the session had.
    setenv("PYSPARK_PYTHON", job_python().c_str(), 1);
    LayerFolder layers(fs::absolute(launcher).parent_path());
    const Store store = Store::choose({attachment.store, attachment.store_limit}, events);
    SetUp context{store, layers, events, Role::executor, secrets};
    context.on_script = [&](const ScriptRun& run) {
        if (run.state != ScriptState::unfinished) events.add("script", as_json(run));
    };
    return set_up(attachment.environment, context);
}

// Takes on the variables that a worker would have, and returns the place of its launcher.
fs::path enter_session(const Question& question) {
    for (const auto& [name, value] : question.request["variables"].string_map()) setenv(name.c_str(), value.c_str(), 1);
    const fs::path files = value_or(question.jvm, "files");
    const fs::path launcher = question.request["python"].text();
    if (!launcher.filename().native().starts_with(k_attached_prefix) || fs::exists(files / launcher))
        return files / launcher;
    // Spark 4 gives the tasks of each SQL session a folder of their own.
    for (const fs::path& folder : list_folder(files)) {
        if (std::error_code unreadable; fs::exists(folder / launcher, unreadable)) return folder / launcher;
    }
    return files / launcher;
}

}  // namespace

void start_attached(Strings arguments) {
    // Spark talks to its Python daemon on standard output, and reads standard error only once the daemon is up.
    EventList unheard;
    StringMap variables = current_variables();
    const Assembled assembled = set_up_attached(arguments[0], take_secrets(variables), unheard);
    arguments[0] = assembled.python.empty() ? job_python() : assembled.python;
    keep_descriptors_across_exec();
    exec(arguments, assembled.variables);
}

int answer_attach() {
    Question question = read_question();
    const fs::path launcher = enter_session(question);
    EventList events;
    try {
        events.add("ready", as_json(set_up_attached(launcher, take_secrets(question.jvm), events).readiness));
    } catch (const Error& error) {
        events.add("failed",
                   failure_event(error).set("lacks_layer", dynamic_cast<const LayerDamaged*>(&error) != nullptr));
    }
    write_answer(events.text());
    return 0;
}

int attach_late() {
    Question question = read_question();
    EventList unheard;
    set_up_attached(enter_session(question), take_secrets(question.jvm), unheard);
    return 0;
}

int answer_session_probe() {
    Question question = read_question();
    const StringMap secrets = take_secrets(question.jvm);
    const fs::path launcher = enter_session(question);
    const std::string python = question.request["python"].text();
    question.request = Json(question.request["probe"]);
    const bool has_launcher =
        !question.is_driver() && !decode<ProbeRequest>(question.request.dump(), "the question").environment_id.empty();
    question.jvm["spark.pyspark.python"] = has_launcher ? job_python() : python;
    question.jvm["spark.pyspark.driver.python"] = question.jvm["spark.fatwood.python"] = python;

    // A probe enters an environment through a launcher's folder.
    const TempDir folder(own_executable().parent_path());
    Assembled assembled;
    File activation;
    if (launcher.filename().native().starts_with(k_attached_prefix)) {
        EventList unheard;
        assembled = set_up_attached(launcher, secrets, unheard);
        activation = install_launcher(folder.path(), own_executable(), assembled);
        question.jvm["spark.fatwood.python"] = folder.path() / "python";
    }
    write_answer(encode(probe_node(question)));
    return 0;
}

}  // namespace fatwood
