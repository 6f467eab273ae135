#include "job/run.hpp"

#include "build/layer_cache.hpp"
#include "build/secrets.hpp"
#include "check/steps/checked_job.hpp"
#include "job/driver.hpp"
#include "job/held_files.hpp"
#include "os/orphans.hpp"
#include "os/stamp.hpp"
#include "release/bundle.hpp"
#include "repository/hadoop.hpp"
#include "setup/launcher.hpp"
#include "spark/locale.hpp"
#include "spark/start.hpp"
#include "workspace/target_spark.hpp"

namespace fatwood {
namespace {

// Empty for a job in Python or R.
std::string main_class_of(const SubmitLine& line) {
    if (line.application().empty()) throw Error("`fatwood submit` needs an application").as_usage();
    const std::string& application = line.application().front();
    if (application.ends_with(".py") || to_lower(application).ends_with(".r")) return "";
    std::string name = checked_job_of(line).main_class;
    if (name.empty())
        throw Error("the main class of {} is not known", application).with_hint("give --class").as_usage();
    return name;
}

class Job {
public:
    Job(Workspace& workspace, const JobRequest& request)
        : m_request(request),
          m_options(request.start == Start::command ? Strings() : request.arguments),
          m_origin(open_origin(workspace, m_options)),
          m_spark(spark_to_run(m_workspace)) {
        StringMap settings = request.settings;
        settings.insert(m_origin.terms.settings.begin(), m_origin.terms.settings.end());
        m_launch = {request.program, SubmitLine(m_options, settings, conf_folder_of(m_spark))};
        m_launch.topology = topology_of(m_launch.line, current_variables());
        m_java = java_home(m_workspace);
    }

    int run() {
        if (m_launch.line.starts_no_job()) {
            Command command{.arguments = m_options, .variables = variables_for_spark(m_spark, m_java)};
            command.arguments.insert(command.arguments.begin(), m_spark.home / "bin" / m_request.program);
            return run_attached(command);
        }
        const Route& route = choose_route(m_request.start, m_launch.topology);
        const Needs needs = route.needs(m_launch.topology, m_origin.terms.place);
        if (m_launch.topology.mode == DeployMode::cluster) m_launch.main_class = main_class_of(m_launch.line);
        if (needs.secrets) m_launch.secrets = read_secrets(m_origin.terms.secrets, m_origin.terms.manifest);
        if (m_request.start != Start::bare) make_release();

        const SubmitLine& line = m_launch.line;
        const Store store =
            Store::choose({line.get("spark.fatwood.store"), line.get("spark.fatwood.store.limit")}, m_reporter);
        m_launch.job_folder = m_folder.emplace(store.scratch()).path();
        m_launch.plugin_jar = held_embedded("fatwood-plugin.jar", m_workspace.cache(), m_launch.job_folder);
        m_launch.run_id = digest_of_fields({boot_id(), m_launch.job_folder.native()}).hex().substr(0, 32);
        if (needs.staging) stage();
        if (needs.driver_here) set_up_here(store);
        m_launch.variables =
            variables_for_spark(m_spark, m_java, needs.driver_here ? m_driver.variables : current_variables());

        LaunchPlan plan = route.plan(m_launch);
        if (m_request.adjust) m_request.adjust(plan, m_launch.environment, m_driver);
        return watch(command_for(plan), plan.reports);
    }

private:
    void make_release() {
        const Target& target = m_workspace.target();
        if (version_prefix(target.spark, 2) != version_prefix(m_spark.version, 2)) {
            m_reporter.warning(fmt::format("the environment is locked for {} (Spark {}), but {} is Spark {}",
                                           target.name, target.spark, m_spark.home, m_spark.version));
        }
        if (m_launch.topology.is_connect_client)
            m_reporter.warning("a Spark Connect client gets the environment here, but its server's executors do not");
        m_release = m_origin.release({m_request.is_checked ? "the job was not started" : "", &m_launch.line});
        m_launch.environment = m_release.environment;
        m_launch.place = m_release.terms.place;
    }

    HadoopRepository staging() const {
        const auto client = [&] { return HadoopClient{m_spark, variables_for_spark(m_spark, m_java), m_launch.line}; };
        return {k_staging_address, {m_workspace.cache(), m_reporter, client}};
    }

    void stage() {
        const Bundle bundle = bundle_of(m_release, m_workspace.cache(), Plugin::with);
        HadoopRepository repository = staging();
        const Pushed pushed = push(bundle, repository, m_workspace.cache());
        m_reporter.status("staged " + pushed.summary());
        m_launch.place = {pushed.root, bundle.files()};
    }

    void set_up_here(const Store& store) {
        const fs::path& folder = m_launch.job_folder;
        // With no master given, the job may still choose a cluster in its code.
        const Role role = m_launch.topology.master == Master::local ? Role::local : Role::driver;
        m_driver = set_up_driver(m_workspace, m_release, store, role, m_launch.secrets, m_scripts);
        m_launch.description = m_held.emplace(m_release.environment, m_workspace.cache(), folder).description();
        m_spark.home = held_home(m_spark.home, m_workspace.cache(), folder);
        m_java = held_home(m_java, m_workspace.cache(), folder);
        const fs::path node = held_embedded("fatwood-node", m_workspace.cache(), folder);
        m_open.push_back(install_launcher(folder / k_launcher_folder, node, m_driver));
        m_launch.prefix = m_driver.prefix;
        m_launch.python = m_driver.python;
        for (const fs::path& path : list_folder(m_driver.prefix / "bin")) m_launch.programs.push_back(path.filename());
    }

    Command command_for(LaunchPlan& plan) {
        for (const auto& [path, content] : plan.files) replace_file(path, content, Durability::survives_kill);
        for (const auto& [path, target] : plan.links) fs::create_symlink(target, path);
        for (const auto& [name, content] : plan.memory_files) {
            std::string& list = plan.variables[name];
            list += (list.empty() ? "" : ",") + path_of(m_open.emplace_back(memory_file(name, content))).native();
        }
        const fs::path& folder = m_launch.job_folder;
        const bool is_command = m_request.start == Start::command;
        if (is_command || m_request.program != "spark-submit")
            offer_spark(plan.line, m_spark, folder / "conf", plan.variables);
        const Strings arguments =
            is_command ? m_request.arguments
                       : spark_submit_command(plan.line, m_spark.home / "bin" / m_request.program, folder);
        give_java_a_locale(plan.variables, plan.line.properties() + join(arguments, " "));
        if (!m_driver.prefix.empty())
            m_reporter.verbose(fmt::format("starting {} in {}", arguments[0], m_driver.prefix));
        return {.arguments = arguments, .variables = plan.variables, .on_output = m_request.on_output};
    }

    void hear(const JobEvent& event, bool is_over) {
        m_report.handle(event);
        if (is_over) m_scripts.keep(event);
        if (!is_over) m_scripts.handle(event);
        if (!event.application.empty()) m_application = event.application;
        if (event.kind() == "damaged" && m_held) {
            const Digest layer = Digest::from_hex(event.details["layer"].text());
            LayerCache(m_workspace.cache()).discard(layer);
            m_release.gather();
            m_held->hold(layer);
        }
        if (m_request.on_event) m_request.on_event(event);
    }

    // A driver on the cluster has no way to this machine, so its nodes' reports are read when the job has ended.
    void collect_reports(const std::string& reports, int status) {
        const fs::path folder = m_launch.job_folder / "reports";
        try {
            fs::create_directory(folder);
            staging().take(reports, folder / "events");
        } catch (const Error& error) {
            return m_reporter.warning("the nodes' reports are lost: " + error.full_text());
        }
        EventFollower(folder, [&](const JobEvent& event) { hear(event, true); }, m_reporter).finish();
        if (status == 0 || m_application.empty() || m_report.fatal_failure()) return;
        m_reporter.status(
            fmt::format("the driver's output stays on the cluster: try `yarn logs -applicationId {} | fatwood explain`",
                        m_application));
    }

    int watch(const Command& command, const std::string& reports) {
        EventFollower events(m_launch.job_folder, [&](const JobEvent& event) { hear(event, false); }, m_reporter);
        adopt_orphans();
        const int status =
            command.on_output ? run_attached(command, {Stream::output, Stream::errors}) : run_attached(command);
        events.finish();
        // A driver's Python outlives a JVM that exits or is killed.
        if (status != 0 || m_report.fatal_failure()) end_orphans();
        // A signal ends only the client, and the application goes on.
        if (!reports.empty() && status < 128) collect_reports(reports, status);
        // YARN tries an application again, so one that failed at first may have succeeded.
        const bool has_recovered = !reports.empty() && status == 0;
        if (const auto& failure = m_report.fatal_failure(); failure && !has_recovered && !m_request.runs_no_task)
            throw Error(*failure);
        m_scripts.warn_of_unfinished();
        return status;
    }

    const JobRequest& m_request;
    const Strings m_options;
    Origin m_origin;
    Workspace& m_workspace = m_origin.workspace;
    Reporter& m_reporter = m_workspace.reporter();
    SparkInstallation m_spark;
    fs::path m_java;
    Launch m_launch;
    ScriptWatch m_scripts{m_workspace};
    SetUpReport m_report{m_reporter};
    std::string m_application;

    // What must last as long as the job.
    Release m_release;
    std::optional<TempDir> m_folder;
    std::optional<HeldEnvironment> m_held;
    Assembled m_driver;
    std::vector<File> m_open;
};

}  // namespace

int run_job(Workspace& workspace, const JobRequest& request) {
    return Job(workspace, request).run();
}

}  // namespace fatwood
