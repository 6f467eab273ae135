#include "workflow/launch.hpp"

#include "base/orphans.hpp"
#include "base/process.hpp"
#include "build/secrets.hpp"
#include "node/launcher.hpp"
#include "spark/driver_jars.hpp"
#include "spark/locale.hpp"
#include "spark/wiring.hpp"
#include "workflow/checked_job.hpp"
#include "workflow/cluster_launch.hpp"
#include "workflow/held_files.hpp"
#include "workflow/job_packages.hpp"
#include "workflow/prepare.hpp"
#include "workflow/target_spark.hpp"

namespace fatwood {
namespace {

void warn_of_other_spark(Workspace& workspace, const SparkInstallation& spark) {
    const Target& target = workspace.target();
    if (version_prefix(target.spark, 2) == version_prefix(spark.version, 2)) return;
    workspace.reporter().warning(fmt::format("the environment is locked for {} (Spark {}), but {} is Spark {}",
                                             target.name, target.spark, spark.home, spark.version));
}

// With no master given, the job may still choose a cluster in its code.
Role role_of_driver(const SubmitLine& line) {
    const std::string master = line.get("spark.master");
    return master == "local" || master.starts_with("local[") ? Role::local : Role::driver;
}

Strings command_for(const JobRequest& request, const SubmitLine& line, const Wiring& wiring, StringMap& variables) {
    if (request.spark_program != "spark-submit")
        wire_any_command(line, wiring.spark, wiring.job_folder / "conf", variables);
    if (request.spark_program.empty()) return request.arguments;
    return spark_submit_command(line, wiring.spark.home / "bin" / request.spark_program, wiring.job_folder);
}

int run_watched(Workspace& workspace, const JobRequest& request, const Command& command, const fs::path& job_folder,
                ScriptWatch& scripts, const std::function<void(const Digest&)>& replace_layer) {
    SetUpReport report(workspace.reporter());
    const auto handle = [&](const JobEvent& event) {
        report.handle(event);
        scripts.handle(event);
        if (event.kind() == "damaged") replace_layer(Digest::from_hex(event.details["layer"].text()));
        if (request.on_event) request.on_event(event);
    };
    EventFollower events(job_folder, handle, workspace.reporter());
    adopt_orphans();
    const int status =
        request.on_output ? run_attached(command, {Stream::output, Stream::errors}) : run_attached(command);
    events.finish();
    // A driver's Python outlives a JVM that exits or is killed.
    if (status != 0 || report.fatal_failure()) end_orphans();
    if (report.fatal_failure() && !request.runs_no_task) throw *report.fatal_failure();
    scripts.warn_of_unfinished();
    return status;
}

}  // namespace

Prepared prepare_job(Workspace& workspace, const JobRequest& request, SubmitLine& line,
                     const std::optional<Published>& published) {
    if (published) return fetch_published(workspace, *published);
    const Lock lock = lock_for_job(workspace, line);
    if (request.on_findings) check_before_launch(workspace, lock, checked_job_of(line), request.on_findings);
    return {lock, build_environment(workspace.sources(), lock)};
}

int launch_job(Workspace& workspace, const JobRequest& request) {
    const Strings options = request.spark_program.empty() ? Strings() : request.arguments;
    const auto published = open_published(workspace, options);
    SparkInstallation spark = spark_to_run(workspace);
    SubmitLine line(options, workspace.manifest().spark, conf_folder_of(spark));
    fs::path java = java_home(workspace);
    if (line.starts_no_job()) {
        Command command{.arguments = options, .variables = variables_for_spark(spark, java)};
        command.arguments.insert(command.arguments.begin(), spark.home / "bin" / request.spark_program);
        return run_attached(command);
    }
    warn_of_other_spark(workspace, spark);
    const bool needs_driver_here = request.spark_program != "spark-submit" || request.adjust;
    if (!needs_driver_here && line.get("spark.submit.deployMode") == "cluster")
        return launch_in_cluster(workspace, request, line, published);
    refuse_unsupported(line);
    ScriptWatch scripts(workspace);
    const DriverSetUp set_up{scripts, read_secrets(workspace.manifest()), role_of_driver(line)};

    const Prepared prepared = prepare_job(workspace, request, line, published);
    const Store store =
        Store::choose({line.get("spark.fatwood.store"), line.get("spark.fatwood.store.limit")}, workspace.reporter());
    const TempDir job_folder(store.scratch());
    HeldEnvironment held(prepared.environment(), workspace.cache(), job_folder.path());
    spark.home = held_home(spark.home, workspace.cache(), job_folder.path());
    java = held_home(java, workspace.cache(), job_folder.path());
    const Assembled driver = assemble_for_driver(workspace, prepared, store, set_up);
    const File launcher = install_launcher(job_folder.path() / k_launcher_folder,
                                           held_embedded("fatwood-node", workspace.cache(), job_folder.path()), driver);

    const fs::path plugin = held_embedded("fatwood-plugin.jar", workspace.cache(), job_folder.path());
    const Wiring wiring{spark, prepared.environment(), driver, held.description(), job_folder.path(), plugin};
    StringMap variables = wire_job(line, wiring);
    if (published)
        line.set("spark.fatwood.published", published->address.root + "/" + published->record.files.description);
    if (request.spark_program == "spark-shell")
        wire_jars_for_scala_shell(line, wiring.environment.jars, wiring.job_folder);
    variables["JAVA_HOME"] = java;
    if (request.adjust) request.adjust(line, job_folder.path());
    const Strings arguments = command_for(request, line, wiring, variables);
    give_java_a_locale(variables, line.properties() + join(arguments, " "));
    workspace.reporter().verbose(fmt::format("starting {} in {}", arguments[0], driver.prefix));
    const Command command{.arguments = arguments, .variables = variables, .on_output = request.on_output};
    return run_watched(workspace, request, command, job_folder.path(), scripts, [&](const Digest& layer) {
        LayerCache(workspace.cache()).discard(layer);
        if (published) {
            fetch_published(workspace, *published);
        } else {
            build_environment(workspace.sources(), prepared.lock);
        }
        held.hold(layer);
    });
}

}  // namespace fatwood
