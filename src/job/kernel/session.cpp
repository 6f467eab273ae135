#include "job/kernel/driver.hpp"
#include "job/run.hpp"
#include "workspace/target_spark.hpp"

namespace fatwood {
namespace {

void offer_pyspark(Workspace& workspace, const Kernel& kernel) {
    Strings archives;
    for (const fs::path& path : list_folder(spark_to_run(workspace).home / "python" / "lib")) {
        if (path.extension() == ".zip") archives.push_back(path);
    }
    kernel.call("offer_pyspark", Json::object({{"path", archives}}));
}

}  // namespace

int serve_session(Workspace& workspace, const Kernel& kernel) {
    require_kernels_python(workspace, kernel);
    offer_pyspark(workspace, kernel);
    JobRequest request{.start = Start::session,
                       .arguments = kernel.facts["submit_arguments"].strings(),
                       .settings = kernel.facts["settings"].string_map()};
    // Our standard output is for the kernel alone.
    request.on_output = [&](Stream, std::string_view data) { workspace.reporter().relay(Stream::errors, data); };
    request.adjust = [&](LaunchPlan& /*plan*/, const Environment& environment, const Assembled& driver) {
        activate_kernel(workspace, kernel, environment, driver.prefix, driver.variables);
    };
    return run_job(workspace, request);
}

}  // namespace fatwood
