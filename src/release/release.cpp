#include "release/release.hpp"

#include "build/environment_build.hpp"
#include "check/steps/checked_job.hpp"
#include "release/job_packages.hpp"
#include "release/published.hpp"
#include "spark/start.hpp"
#include "workspace/locking.hpp"
#include "workspace/target_spark.hpp"

namespace fatwood {
namespace {

Terms terms_of(const Manifest& manifest) {
    Terms terms{manifest.spark, manifest.expect, manifest.secrets, {}, manifest.path};
    for (const InitSpec& script : manifest.init_scripts)
        terms.time_for_scripts += std::chrono::seconds(script.timeout_seconds);
    return terms;
}

}  // namespace

Origin open_origin(Workspace& workspace, const Strings& spark_options) {
    if (!workspace.options().published.empty()) return open_published(workspace, spark_options);
    const Terms terms = terms_of(workspace.manifest());
    return {workspace, terms, project_release};
}

Release project_release(Workspace& workspace, const Vetting& vetting) {
    JobLock job =
        vetting.line != nullptr ? lock_for_job(workspace, *vetting.line) : JobLock{ensure_lock(workspace), workspace};
    Workspace& checked = vetting.against != nullptr ? *vetting.against : job.workspace;
    if (!vetting.outcome.empty()) {
        check_before_launch(checked, job.lock, vetting.line != nullptr ? checked_job_of(*vetting.line) : CheckedJob(),
                            vetting.outcome);
    }
    BuiltEnvironment built = build_environment(job.workspace.sources(), job.lock);
    const auto rebuild = [job]() mutable { return build_environment(job.workspace.sources(), job.lock).lease; };
    return {std::move(built.environment), checked.target(), terms_of(workspace.manifest()), rebuild,
            std::move(built.lease)};
}

Access access_for(Workspace& workspace, const StringMap& settings, const Strings& spark_options) {
    const auto hadoop = [workspace, settings, spark_options]() mutable {
        const SparkInstallation spark = spark_to_run(workspace);
        return HadoopClient{spark, variables_for_spark(spark, java_home(workspace)),
                            SubmitLine(spark_options, settings, conf_folder_of(spark))};
    };
    return {workspace.cache(), workspace.reporter(), hadoop};
}

}  // namespace fatwood
