#include "release/job_packages.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "source/maven/coordinate.hpp"
#include "workspace/locking.hpp"

namespace fatwood {
namespace {

void extend(Strings& list, const Strings& more) {
    list.insert(list.end(), more.begin(), more.end());
}

// Repositories given with the job may be the only ones that have the manifest's own packages.
Lock project_lock(Workspace& workspace, const MavenSpec& job) {
    try {
        return ensure_lock(workspace);
    } catch (const Error& error) {
        const bool job_may_help = !job.repositories.empty() || !job.exclude.empty();
        if (!job_may_help || (error.code != "artifact-unresolved" && error.code != "repository-unreachable")) throw;
        return saved_lock(workspace);
    }
}

// A range or snapshot on a command line means the newest, as it does to Spark: there is no lock to upgrade.
Upgrade floating_among(const Strings& packages, const Target& target, const Lock& lock) {
    Upgrade floating;
    for (const std::string& text : packages) {
        const maven::Coordinate package = maven::parse_coordinate(text, target);
        if (package.can_change() && lock.find(Ecosystem::maven, package.name()) != nullptr) {
            floating.names.push_back("maven:" + package.name());
        }
    }
    return floating;
}

Lock extended_lock(const SourceContext& context, const Lock& project, const Strings& packages) {
    const Digest key = digest_of_fields({format_lock(project), join(outdated_parts(context, {}), "\n")});
    const fs::path path = context.cache / "locks-v1" / (key.hex().substr(0, 32) + ".lock");
    const Lock old = read_lock(path).value_or(project);
    const Upgrade upgrade =
        context.network == Network::offline ? Upgrade() : floating_among(packages, context.target, old);
    if (!upgrade.is_wanted() && outdated_parts(context, old).empty() && !is_in_doubt(context, old)) return old;
    Lock lock = resolve(context, old, upgrade);
    replace_file(path, format_lock(lock));
    return lock;
}

}  // namespace

JobLock lock_for_job(Workspace& workspace, SubmitLine& line) {
    Manifest manifest = workspace.manifest();
    const bool has_packages = !maven::split_list(line.get("spark.jars.packages")).empty();
    if (!has_packages && !workspace.has_manifest())
        workspace.reporter().warning("there is no fatwood.toml here or above, so the job gets no packages");
    if (has_packages && !line.get("spark.jars.ivySettings").empty()) {
        workspace.reporter().warning(
            "spark.jars.ivySettings is set, so --packages is left to Spark, unlocked and unchecked; "
            "name its repositories with --repositories or in ~/.m2/settings.xml instead");
        return {ensure_lock(workspace), workspace};
    }
    if (!has_packages && manifest.maven.packages.empty()) return {ensure_lock(workspace), workspace};

    MavenSpec job{.packages = maven::split_list(line.take("spark.jars.packages")),
                  .repositories = maven::split_list(line.take("spark.jars.repositories")),
                  .exclude = maven::split_list(line.take("spark.jars.excludes"))};
    for (std::string& url : job.repositories) url = maven::parse_repository(url, fs::current_path());
    Lock project = project_lock(workspace, job);
    const bool changes_nothing =
        !has_packages && job.exclude.empty() && outdated_parts(workspace.sources(), project).empty();

    extend(manifest.maven.packages, job.packages);
    extend(manifest.maven.repositories, job.repositories);
    extend(manifest.maven.exclude, job.exclude);
    if (changes_nothing) return {project, workspace.with(manifest, workspace.target())};
    for (const std::string key : {"spark.driver.userClassPathFirst", "spark.executor.userClassPathFirst"}) {
        if (!line.get(key).empty()) manifest.spark[key] = line.get(key);
    }
    Workspace extended = workspace.with(manifest, workspace.target());
    return {extended_lock(extended.sources(), project, job.packages), extended};
}

}  // namespace fatwood
