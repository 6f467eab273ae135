#include "workspace/target_spark.hpp"

#include "base/files.hpp"
#include "project/machine.hpp"
#include "project/presets.hpp"
#include "source/conda/conda.hpp"
#include "source/conda/micromamba.hpp"
#include "source/pypi/uv.hpp"

namespace fatwood {
namespace {

// Fills `folder` once, however many processes ask. What a killed one left lacks the marker, and is made again.
void fetch_once(Workspace& workspace, const fs::path& folder, const std::string& what, const std::string& instead,
                const std::function<void(const fs::path& scratch)>& fetch) {
    const fs::path marker = folder / "fatwood-ready";
    if (fs::exists(marker)) return;
    if (workspace.options().offline) {
        throw Error("{} is neither on this machine nor in the cache", what)
            .with_hint("run once without --offline, or " + instead);
    }
    const File only_writer = lock_file(folder.native() + ".lock");
    if (fs::exists(marker)) return;
    workspace.reporter().status(fmt::format("{} is not on this machine: fetching it into {}, once", what, folder));
    remove_tree(folder);
    try {
        fetch(TempDir(folder.parent_path()).path());
    } catch (Error& error) {
        remove_tree(folder);
        if (error.exit_status == 1) error.with_hint(error.hint.empty() ? instead : error.hint + "; or " + instead);
        throw;
    }
    replace_file(marker, "");
}

// pyspark is published only as source, so uv needs an interpreter to unpack it with.
fs::path any_python(const SourceContext& context) {
    const auto own = find_program("python3");
    if (own && compare_versions(own_python_version(), "3.9") >= 0) return fs::absolute(*own);
    return conda::host_python(context, {.python = default_python_for(context.target.spark)});
}

SparkInstallation fetched_spark(Workspace& workspace) {
    const std::string& version = workspace.target().spark;
    const fs::path folder = workspace.cache() / "spark-v1" / version;
    fetch_once(workspace, folder, "Spark " + version, "set SPARK_HOME to one", [&](const fs::path& scratch) {
        const SourceContext context = workspace.sources();
        Command command =
            pypi::uv(context, {"pip", "install", "--quiet", "--no-deps", "--link-mode", "hardlink", "--python",
                               any_python(context), "--target", folder, "pyspark==" + version});
        // The source and the wheel made from it would otherwise stay in the cache, at twice the size of Spark itself.
        (*command.variables)["UV_CACHE_DIR"] = scratch;
        if (const Outcome outcome = run(command); !outcome.ok()) {
            throw pypi::uv_error(context, fmt::format("cannot fetch pyspark {} from PyPI", version), outcome.errors);
        }
    });
    return inspect_spark(folder / "pyspark");
}

fs::path fetched_java(Workspace& workspace) {
    const Target& target = workspace.target();
    const bool is_newer = compare_versions(target.java, default_java_version()) > 0;
    const std::string version = is_newer ? target.java : default_java_version();
    const fs::path folder = workspace.cache() / "java-v1" / version;
    fetch_once(workspace, folder, "Java " + version, "set JAVA_HOME to one", [&](const fs::path& scratch) {
        const SourceContext context = workspace.sources();
        const Strings arguments{"create",    "--yes",       "--quiet",
                                "--prefix",  folder,        "--override-channels",
                                "--channel", "conda-forge", "openjdk=" + version};
        run_checked(conda::micromamba(context, scratch, arguments),
                    fmt::format("fetch openjdk {} from conda-forge", version));
    });
    return folder / "lib" / "jvm";
}

}  // namespace

SparkInstallation spark_to_run(Workspace& workspace) {
    const auto spark = find_spark();
    return spark ? *spark : fetched_spark(workspace);
}

std::vector<fs::path> spark_jars_for(Workspace& workspace) {
    auto spark = find_spark();
    if (!spark || spark->version != workspace.target().spark) spark = fetched_spark(workspace);
    std::vector<fs::path> jars = list_folder(spark->home / "jars");
    std::erase_if(jars, [](const fs::path& path) { return path.extension() != ".jar"; });
    return jars;
}

fs::path java_home(Workspace& workspace) {
    const auto home = find_java_home();
    // Whoever installed a Spark chose its Java too. The Spark that fatwood fetches must work as it comes.
    if (home && (find_spark() || spark_runs_on_java(workspace.target().spark, java_version_at(*home)))) return *home;
    return fetched_java(workspace);
}

fs::path any_java(Workspace& workspace) {
    const auto home = find_java_home();
    return (home ? *home : fetched_java(workspace)) / "bin" / "java";
}

}  // namespace fatwood
