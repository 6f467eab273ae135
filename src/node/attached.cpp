#include "node/attached.hpp"

#include "base/process.hpp"
#include "base/url.hpp"
#include "node/archive_start.hpp"
#include "node/launcher.hpp"
#include "node/probe/probe.hpp"

namespace fatwood {
namespace {

// Linux allows a variable 128 kB.
constexpr size_t k_longest_piece = 100'000;

std::string name_of_piece(size_t number) {
    return fmt::format("FATWOOD_SECRETS_{}", number);
}

// Leaves the pieces neither in `given` nor among this process's variables.
StringMap take_secrets(StringMap& given) {
    std::string text;
    for (size_t number = 0; auto piece = given.extract(name_of_piece(number)); ++number) {
        text += piece.mapped();
        unsetenv(piece.key().c_str());
    }
    StringMap secrets;
    for (const std::string& entry : split(percent_decoded(text), '\0')) {
        if (!entry.empty()) secrets.insert(split_once(entry, '='));
    }
    return secrets;
}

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

Assembled assemble_attached(const fs::path& launcher, const StringMap& secrets, EventList& events) {
    const fs::path path = launcher.native() + ".json";
    const Json attachment = Json::parse(read_file(path), path.native());
    // Where the environment lies over the nodes' own Python, that is the one which the session had.
    setenv("PYSPARK_PYTHON", job_python().c_str(), 1);
    LayerFolder layers(fs::absolute(launcher).parent_path());
    const Store store = Store::choose({attachment["store"].text(), attachment["limit"].text()}, events);
    AssemblyContext context{store, layers, events, Role::executor, secrets};
    context.on_script = [&](const ScriptRun& run) {
        if (run.state != ScriptState::unfinished) events.add("script", to_json(run));
    };
    return assemble(environment_from_json(attachment["environment"]), context);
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

Json describe_attachment(const Environment& environment, const StoreSettings& store) {
    return Json::object({{"environment", to_json(environment)}, {"store", store.path}, {"limit", store.limit}});
}

std::string encode_secrets(const StringMap& secrets) {
    std::string text;
    for (const auto& [name, value] : secrets) {
        for (const unsigned char letter : fmt::format("{}={}{}", name, value, '\0'))
            text += fmt::format("%{:02X}", letter);
    }
    Strings lines;
    for (size_t at = 0; at < text.size(); at += k_longest_piece)
        lines.push_back(name_of_piece(lines.size()) + "=" + text.substr(at, k_longest_piece));
    return join(lines, "\n");
}

void start_attached(Strings arguments) {
    // Spark talks to its Python daemon on standard output, and reads standard error only once the daemon is up.
    EventList unheard;
    StringMap variables = current_variables();
    const Assembled assembled = assemble_attached(arguments[0], take_secrets(variables), unheard);
    arguments[0] = assembled.python.empty() ? job_python() : assembled.python;
    keep_descriptors_across_exec();
    exec(arguments, assembled.variables);
}

int answer_attach() {
    const auto start = std::chrono::steady_clock::now();
    Question question = read_question();
    const fs::path launcher = enter_session(question);
    EventList events;
    try {
        const Assembled assembled = assemble_attached(launcher, take_secrets(question.jvm), events);
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        events.add("ready", Json::object({{"warm", assembled.was_warm},
                                          {"fetched_packages", assembled.fetched_packages},
                                          {"fetched_bytes", assembled.fetched_bytes},
                                          {"seconds", taken.count()}}));
    } catch (const Error& error) {
        events.add("failed", Json::object({{"message", error.what()},
                                           {"location", error.location},
                                           {"details", error.details},
                                           {"hint", error.hint},
                                           {"code", error.code},
                                           {"lacks_layer", dynamic_cast<const LayerDamaged*>(&error) != nullptr}}));
    }
    write_answer(events.text());
    return 0;
}

int attach_late() {
    Question question = read_question();
    EventList unheard;
    assemble_attached(enter_session(question), take_secrets(question.jvm), unheard);
    return 0;
}

int answer_session_probe() {
    Question question = read_question();
    const StringMap secrets = take_secrets(question.jvm);
    const fs::path launcher = enter_session(question);
    const std::string python = question.request["python"].text();
    question.request = Json(question.request["probe"]);
    const bool has_launcher =
        !question.is_driver() && !probe_request_from_json(question.request).environment_id.empty();
    question.jvm["spark.pyspark.python"] = has_launcher ? job_python() : python;
    question.jvm["spark.pyspark.driver.python"] = question.jvm["spark.fatwood.python"] = python;

    // A probe enters an environment through a launcher's folder.
    const TempDir folder(own_executable().parent_path());
    Assembled assembled;
    File activation;
    if (launcher.filename().native().starts_with(k_attached_prefix)) {
        EventList unheard;
        assembled = assemble_attached(launcher, secrets, unheard);
        activation = install_launcher(folder.path(), own_executable(), assembled);
        question.jvm["spark.fatwood.python"] = folder.path() / "python";
    }
    write_answer(to_json(probe_node(question)).dump());
    return 0;
}

}  // namespace fatwood
