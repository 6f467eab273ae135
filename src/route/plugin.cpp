// The driver runs on this machine, and serves the layers to the plugin on each executor.
#include "base/embedded.hpp"
#include "base/url.hpp"
#include "route/driver_jars.hpp"
#include "wire/names.hpp"

namespace fatwood {
namespace {

void add_plugin(const Launch& launch, SubmitLine& line) {
    line.append("spark.jars", file_url(launch.plugin_jar), ',');
    line.append("spark.driver.extraClassPath", launch.plugin_jar, ':');
    // Unlike spark.plugins, this list survives a job that names plugins of its own.
    line.append("spark.plugins.defaultList", "fatwood.Plugin", ',');
    line.set("spark.fatwood.environment", launch.description);
    line.set("spark.fatwood.jobFolder", launch.job_folder);
    if (launch.place) line.set("spark.fatwood.published", launch.place->root + "/" + launch.place->files.description);
}

bool is_only_jars(const Environment& environment) {
    return of_kind(LayerKind::maven, environment.all_layers()) == environment.all_layers() &&
           environment.variables.empty() && environment.secret_names.empty() && environment.init_scripts.empty();
}

// It points each new SparkContext at the launcher. Spark writes the driver's PYTHONPATH into YARN's launch scripts
// unescaped, so it lies in the store, whose path has nothing that a shell would expand.
void add_sitecustomize(const Launch& launch, LaunchPlan& plan) {
    plan.files[launch.job_folder / "python/sitecustomize.py"] = embedded_file("driver/sitecustomize.py");
    prepend_path(plan.variables, "PYTHONPATH", launch.job_folder / "python");
}

void add_python(const Launch& launch, LaunchPlan& plan) {
    SubmitLine& line = plan.line;
    if (launch.environment.python.empty()) {
        if (!is_only_jars(launch.environment)) return add_sitecustomize(launch, plan);
        // The workers run their own Python and not our launcher, so Spark is told of the modules inside jars.
        for (const std::string& entry : launch.environment.python_path)
            line.append("spark.executorEnv.PYTHONPATH", fmt::format("./{}/prefix/{}", k_launcher_folder, entry), ':');
        return;
    }
    const bool is_local = launch.topology.master == Master::unset || launch.topology.master == Master::local;
    const fs::path workers = (is_local ? launch.job_folder : fs::path(".")) / k_launcher_folder / "python";
    line.set("spark.pyspark.python", plan.variables["PYSPARK_PYTHON"] = workers);

    // A front end such as ipython stays, where it is the environment's own.
    std::string driver = line.get("spark.pyspark.driver.python");
    if (driver.empty()) driver = value_or(plan.variables, "PYSPARK_DRIVER_PYTHON");
    driver = contains(launch.programs, driver) ? (launch.prefix / "bin" / driver).native() : launch.python;
    line.set("spark.pyspark.driver.python", plan.variables["PYSPARK_DRIVER_PYTHON"] = driver);
    add_sitecustomize(launch, plan);
}

LaunchPlan plan(const Launch& launch) {
    LaunchPlan plan{launch.line, launch.variables};
    add_plugin(launch, plan.line);
    add_driver_jars(launch, plan);
    add_python(launch, plan);
    if (!launch.environment.libraries.empty()) {
        // The loader looks there only when a library is wanted, which is after the plugin has made the folder.
        plan.line.append("spark.executor.extraLibraryPath", fmt::format("./{}/libraries", k_launcher_folder), ':');
    }
    return plan;
}

}  // namespace

const Route k_plugin_route{
    [](Start start, const Topology& topology) { return start != Start::bare && topology.mode == DeployMode::client; },
    [](const Topology&, const std::optional<Place>&) { return Needs{.driver_here = true, .secrets = true}; }, plan};

}  // namespace fatwood
