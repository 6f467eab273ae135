#include "base/embedded.hpp"
#include "build/layer_cache.hpp"
#include "build/secrets.hpp"
#include "job/driver.hpp"
#include "job/kernel/driver.hpp"
#include "job/kernel/live_session.hpp"
#include "setup/launcher.hpp"
#include "wire/attachment.hpp"

namespace fatwood {
namespace {

void warn_of_what_stays(Workspace& workspace, const LiveSession& session, const Environment& environment) {
    constexpr std::string_view k_remedy = "stop the session and start one with fatwood.session()";
    const Environment first = session.first_environment().value_or(Environment());
    Strings jars;
    for (const std::string& jar : environment.jars) {
        if (!contains(first.jars, jar)) jars.push_back(fs::path(jar).filename());
    }
    if (!jars.empty()) {
        workspace.reporter().warning(
            fmt::format("attach cannot add jars to a running session, which therefore lacks "
                        "{}; for those, {}",
                        some_of(jars, 4), k_remedy));
    }
    Strings settings;
    for (const auto& [key, value] : workspace.manifest().spark) {
        // A value that the session has may be the user's own, which beats the manifest's.
        if (session.setting(key).empty() && !value.empty()) settings.push_back(key);
    }
    if (!settings.empty()) {
        workspace.reporter().warning(fmt::format("attach does not apply [spark], so the session lacks {}; for that, {}",
                                                 some_of(settings, 4), k_remedy));
    }
}

// The interpreter that the session had before fatwood is the one to run where the environment has none.
Workers next_workers(const LiveSession& session) {
    Workers workers = session.workers();
    if (!session.environment()) workers.variables["FATWOOD_JOB_PYTHON"] = workers.python;
    workers.secrets_address.clear();
    return workers;
}

// Returns the launcher's name. Spark keeps a Python daemon for each name, so a new one gives new workers.
std::string ship_launcher(LiveSession& session, const fs::path& node_program, const Attachment& attachment,
                          const fs::path& folder) {
    const std::string text = encode(attachment);
    std::string name = fmt::format("{}{}", k_attached_prefix, Digest::of(text).hex().substr(0, 16));
    write_file(folder / "attachment", text);
    session.ship({{name, node_program}, {name + ".json", folder / "attachment"}});
    return name;
}

void ship_layers(Workspace& workspace, LiveSession& session, const Environment& environment,
                 const std::vector<LayerRef>& withheld) {
    std::map<std::string, fs::path> files;
    for (const LayerRef& layer : environment.all_layers()) {
        const fs::path path = layer_path(LayerCache(workspace.cache()).layers(), layer.id);
        if (std::ranges::count(withheld, layer.id, &LayerRef::id) == 0) files[path.filename()] = path;
    }
    session.ship(files);
}

std::vector<JobEvent> assemble_on_executors(Workspace& workspace, LiveSession& session, const Workers& workers) {
    std::vector<JobEvent> events;
    for (const NodeAnswer& node : session.ask_executors({"attach", workers.to_json()}, workers.secrets_address, {})) {
        if (node.silence == k_dropped) {
            workspace.reporter().warning(fmt::format("{}: {}", node.name(), node.silence));
            continue;
        }
        if (node.silence == k_busy) {
            workspace.reporter().status(node.name() + " is busy, and will be set up by its next Python task");
            continue;
        }
        if (!node.silence.empty()) throw Error("set-up failed on {}: {}", node.name(), node.silence);
        const Json reported = Json::parse(node.output, "the report of " + node.name());
        for (const Json& details : reported.items())
            events.push_back({session.setting("spark.app.id"), node.executor, node.host, details});
    }
    return events;
}

// A task would set its executor up anyway, but a fault of the environment would then cost every executor in turn.
void set_up_executors(Workspace& workspace, LiveSession& session, const Environment& environment,
                      const Workers& workers, ScriptWatch& scripts) {
    // The plugin has put the first environment's layers in each store, less any files that another layer hid.
    ship_layers(workspace, session, environment, session.first_environment().value_or(Environment()).all_layers());
    std::vector<JobEvent> events = assemble_on_executors(workspace, session, workers);
    if (std::ranges::any_of(events, [](const JobEvent& event) { return event.details["lacks_layer"].boolean(); })) {
        ship_layers(workspace, session, environment, {});
        events = assemble_on_executors(workspace, session, workers);
    }
    SetUpReport report(workspace.reporter());
    for (const JobEvent& event : events) {
        scripts.handle(event);
        report.handle(event);
    }
    if (auto failure = report.any_failure())
        throw failure->with_detail("the session keeps the environment that it had");
}

}  // namespace

void attach_to_session(Workspace& workspace, const Kernel& kernel) {
    require_kernels_python(workspace, kernel);
    LiveSession session(workspace, kernel);
    ScriptWatch scripts(workspace);
    const StringMap secrets = read_secrets(workspace.manifest().secrets, workspace.manifest().path);
    Release release = project_release(workspace, {"the session was left as it is"});
    const Environment& environment = release.environment;
    warn_of_what_stays(workspace, session, environment);
    if (session.environment() == environment && environment.secret_names.empty())
        return workspace.reporter().status("the session has this environment already");

    const StoreSettings settings{session.setting("spark.fatwood.store"), session.setting("spark.fatwood.store.limit")};
    const Store store = Store::choose(settings, workspace.reporter());
    const Assembled driver =
        set_up_driver(workspace, release, store, session.is_local() ? Role::local : Role::driver, secrets, scripts);
    const TempDir folder(store.scratch());
    Workers workers = next_workers(session);
    std::string attachment;
    File launcher;
    const fs::path node_program = embedded_path(folder.path(), "fatwood-node");
    if (session.is_local()) {
        // The launcher sets what differs from our own variables, and the JVM may have an older value of a secret.
        for (const std::string& name : environment.secret_names) unsetenv(name.c_str());
        launcher = install_launcher(folder.path() / k_launcher_folder, node_program, driver);
        workers.python = folder.path() / k_launcher_folder / "python";
    } else {
        workers.python =
            "./" + ship_launcher(session, node_program, {environment, settings.path, settings.limit}, folder.path());
        attachment = session.open_attachment(secrets);
        if (!secrets.empty()) workers.secrets_address = attachment;
        set_up_executors(workspace, session, environment, workers, scripts);
    }
    activate_kernel(workspace, kernel, environment, driver.prefix, driver.variables);
    session.switch_workers(workers, environment, attachment);
    workspace.reporter().status(
        "attached. UDFs that were already used or registered, and DataFrames and RDDs built before now, keep the old "
        "Python and can hold new UDFs to it: define them again");
    kernel.stay();
}

}  // namespace fatwood
