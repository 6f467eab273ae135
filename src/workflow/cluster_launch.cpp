#include "workflow/cluster_launch.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/process.hpp"
#include "build/secrets.hpp"
#include "spark/locale.hpp"
#include "workflow/checked_job.hpp"
#include "workflow/publish.hpp"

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

// It lies in memory, and can be opened for as long as the result lives.
File give_secrets(const StringMap& secrets, StringMap& variables) {
    if (secrets.empty()) return {};
    File file(memfd_create("credentials", MFD_CLOEXEC), "the credentials");
    file.write(hadoop_credentials(secrets));
    std::string& files = variables["HADOOP_TOKEN_FILE_LOCATION"];
    files += fmt::format("{}/proc/{}/fd/{}", files.empty() ? "" : ",", getpid(), file.descriptor());
    return file;
}

std::string new_reports_folder() {
    return "reports/" + std::string(trim(read_file("/proc/sys/kernel/random/uuid")));
}

void read_reports(Workspace& workspace, HadoopStorage& staging, const std::string& folder, int status) {
    Reporter& reporter = workspace.reporter();
    const TempDir scratch(workspace.cache() / "tmp");
    try {
        staging.take(folder, scratch.path() / "events");
    } catch (const Error& error) {
        return reporter.warning("the nodes' reports are lost: " + error.full_text());
    }
    SetUpReport report(reporter);
    ScriptWatch scripts(workspace);
    std::string application;
    const auto handle = [&](const JobEvent& event) {
        report.handle(event);
        scripts.keep(event);
        if (!event.application.empty()) application = event.application;
    };
    EventFollower(scratch.path(), handle, reporter).finish();
    // YARN tries an application again, so one that failed at first may have succeeded.
    if (status != 0 && report.fatal_failure()) throw *report.fatal_failure();
    scripts.warn_of_unfinished();
    if (status != 0 && !application.empty()) {
        reporter.status(
            fmt::format("the driver's output stays on the cluster: try `yarn logs -applicationId {} | fatwood explain`",
                        application));
    }
}

}  // namespace

int launch_in_cluster(Workspace& workspace, const JobRequest& request, SubmitLine& line,
                      const std::optional<Published>& published) {
    const bool is_yarn = line.get("spark.master") == "yarn";
    if (!is_yarn && !published) {
        throw Error("in cluster deploy mode the driver cannot reach the layers on this machine")
            .with_hint("run `fatwood publish URI` and submit with --env, or use --deploy-mode client")
            .as_usage();
    }
    const std::string main_class = main_class_of(line);
    const StringMap secrets = is_yarn ? read_secrets(workspace.manifest()) : StringMap();

    // Nothing says that YARN's nodes have a folder of this machine's.
    const bool must_stage = is_yarn && (!published || is_folder_address(published->address.root));
    const Prepared prepared = must_stage ? prepare_job(workspace, request, line, published)
                                         : Prepared{.built = {.environment = published->environment}};
    const HadoopClient client = hadoop_client(workspace, line);
    HadoopStorage staging(k_staging_address, client, workspace.reporter());
    const Upload place = must_stage ? upload(workspace, staging, prepared.environment())
                                    : Upload{.root = published->address.root, .files = published->record.files};
    if (must_stage) workspace.reporter().status("staged " + place.summary());
    wire_published(line, place.root, place.files);
    wire_remote_driver(line, place.root, place.files, prepared.environment(), main_class);

    const bool awaits_reports = is_yarn && to_lower(line.get("spark.yarn.submit.waitAppCompletion")) != "false";
    const std::string reports = new_reports_folder();
    if (awaits_reports) {
        line.set("spark.fatwood.staging", k_staging_address);
        line.set("spark.fatwood.reports", reports);
    }
    const TempDir job_folder(workspace.cache() / "tmp");
    Command command{.arguments = spark_submit_command(line, client.spark.home / "bin/spark-submit", job_folder.path()),
                    .variables = client.variables,
                    .on_output = request.on_output};
    give_java_a_locale(*command.variables, line.properties());
    const File credentials = give_secrets(secrets, *command.variables);
    const int status = run_attached(command, {Stream::output, Stream::errors});
    // A signal ends only the client, and the application goes on.
    if (awaits_reports && status < 128) read_reports(workspace, staging, reports, status);
    return status;
}

}  // namespace fatwood
