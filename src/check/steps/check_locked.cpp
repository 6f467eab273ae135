#include "check/steps/check_locked.hpp"

#include <algorithm>

#include "binary/class_index.hpp"
#include "binary/jar.hpp"
#include "binary/jdk.hpp"
#include "check/jvm/linkage.hpp"
#include "check/maven.hpp"
#include "check/steps/verdict_cache.hpp"
#include "check/verdict.hpp"
#include "check/versions.hpp"
#include "machine/target_file.hpp"
#include "os/parallel.hpp"
#include "project/machine.hpp"
#include "source/maven/maven.hpp"
#include "workspace/target_spark.hpp"

namespace fatwood {
namespace {

// Settings that add jars which only the cluster can see.
constexpr std::array k_class_path_settings = {"spark.driver.extraClassPath", "spark.executor.extraClassPath",
                                              "spark.jars", "spark.jars.packages"};

std::vector<jvm::ShippedJar> shipped_jars(Workspace& workspace, const Lock& lock, const CheckedJob& job) {
    std::vector<jvm::ShippedJar> jars;
    for (const fs::path& path : job.jars) jars.push_back({.path = path, .package = path.filename(), .requested = true});
    const LockedPackages packages = maven::class_path(lock);
    const std::vector<fs::path> paths = maven::jar_paths(workspace.sources(), packages);
    for (size_t index = 0; index < packages.size(); ++index) {
        const LockedPackage& package = packages[index];
        const bool is_local = maven::is_local(package);
        jvm::ShippedJar& jar = jars.emplace_back(jvm::ShippedJar{
            .path = paths[index],
            .package = is_local ? paths[index].filename().string() : package.name,
            .version = is_local ? "" : package.version,
            .built_for_spark = value_or(package.details, "spark"),
            .requested = package.requested,
        });
        for (const std::string& key : package.dependencies) jar.dependencies.push_back(split_once(key, ':').second);
    }
    return jars;
}

// Where the target's classes are on this machine. Both are empty for a captured target, whose file holds them.
struct LocalCopies {
    fs::path java;
    std::vector<fs::path> spark_jars;
};

jvm::TargetClasses open_target(const Target& target, const LocalCopies& local) {
    if (target.origin == TargetOrigin::captured) {
        const TargetFile file(target.file);
        return {.jdk = read_class_index(file.jdk_index()),
                .jdk_is_the_targets = value_or(file.facts(), "java") == target.java,
                .cluster = read_class_index(file.class_path_index()),
                .cluster_is_the_targets = true};
    }
    jvm::TargetClasses classes{
        .jdk = open_jdk(local.java),
        .jdk_is_the_targets = java_version_at(local.java) == target.java,
        .cluster_is_the_targets = target.origin == TargetOrigin::this_machine || target.name.starts_with("spark-"),
    };
    const auto java = static_cast<int>(parse_integer(target.java).value_or(0));
    classes.cluster.resize(local.spark_jars.size());
    parallel_for(local.spark_jars.size(), [&](size_t index) {
        const fs::path& path = local.spark_jars[index];
        try {
            classes.cluster[index] = Jar::open(path, java);
        } catch (const Error& error) {
            throw Error("Spark's jar {} cannot be read: {}", path, error.what()).with_hint("install Spark again");
        }
    });
    return classes;
}

jvm::LinkageInput linkage_input(Workspace& workspace, const Lock& lock, const CheckedJob& job) {
    jvm::LinkageInput input{.target = workspace.target(),
                            .jars = shipped_jars(workspace, lock, job),
                            .expected_classes = workspace.manifest().expect.classes,
                            .main_class = job.main_class};
    StringMap settings = job.settings;
    settings.insert(workspace.manifest().spark.begin(), workspace.manifest().spark.end());
    input.has_unseen_jars =
        job.has_unseen_jars || input.target.hadoop.empty() ||
        std::ranges::any_of(k_class_path_settings, [&](auto key) { return !value_or(settings, key).empty(); });
    input.settings = jvm::linkage_settings(settings);
    std::ranges::copy_if(lock.of(Ecosystem::maven), std::back_inserter(input.supplied),
                         [](const LockedPackage& package) { return !package.is_shipped(); });
    return input;
}

VerdictKey key_of(const jvm::LinkageInput& input, const Lock& lock, const LocalCopies& local) {
    VerdictKey key(input.target);
    key.add(format_lock({.packages = lock.of(Ecosystem::maven)}));
    key.add(Json::array({input.settings, input.expected_classes, input.main_class, input.has_unseen_jars}).dump());
    for (const jvm::ShippedJar& jar : input.jars) key.add_file(jar.path);
    for (const fs::path& path : local.spark_jars) key.add_file(path);
    key.add_file(local.java);
    return key;
}

Findings linkage_findings(Workspace& workspace, const jvm::LinkageInput& input, const Lock& lock) {
    if (!jvm::has_work(input)) return {};
    LocalCopies local;
    if (input.target.origin != TargetOrigin::captured) local = {java_home(workspace), spark_jars_for(workspace)};
    return remembered_verdict(workspace, key_of(input, lock, local),
                              [&] { return jvm::check_linkage(input, open_target(input.target, local)); });
}

Findings wrapper_findings(const jvm::LinkageInput& input, const Lock& lock, const Strings& cluster_jars) {
    Strings jars = cluster_jars;
    for (const jvm::ShippedJar& jar : input.jars) jars.push_back(jar.path.filename());
    Findings findings = check_maven(lock, input.target, jars);
    for (Finding& finding : findings) {
        if (finding.code == "jar-missing" && input.has_unseen_jars) finding.severity = Severity::warning;
    }
    return findings;
}

Strings local_cluster_jars() {
    Strings names;
    if (const auto spark = find_spark()) {
        for (const fs::path& path : list_folder(spark->home / "jars")) names.push_back(path.filename());
    }
    return names;
}

}  // namespace

Findings check_locked(Workspace& workspace, const Lock& lock, const CheckedJob& job) {
    const jvm::LinkageInput input = linkage_input(workspace, lock, job);
    Strings cluster_jars;
    StringMap cluster_python_packages;
    if (input.target.origin == TargetOrigin::captured) {
        const TargetFile file(input.target.file);
        cluster_jars = file.jar_names();
        const auto& python = workspace.manifest().python;
        if (python && python->interpreter != "managed") cluster_python_packages = file.python_packages();
    } else if (input.target.origin == TargetOrigin::this_machine) {
        cluster_jars = local_cluster_jars();
    }
    Findings findings = linkage_findings(workspace, input, lock);
    std::ranges::move(check_versions(lock, input.target, cluster_python_packages), std::back_inserter(findings));
    std::ranges::move(wrapper_findings(input, lock, cluster_jars), std::back_inserter(findings));
    drop_consequences(findings, lock);
    return findings;
}

}  // namespace fatwood
