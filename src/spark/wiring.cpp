#include "spark/wiring.hpp"

#include "base/embedded.hpp"
#include "base/process.hpp"
#include "base/url.hpp"
#include "node/activation.hpp"
#include "node/launcher.hpp"
#include "spark/driver_jars.hpp"
#include "spark/locale.hpp"

namespace fatwood {
namespace {

void wire_plugin(SubmitLine& line, const Wiring& wiring) {
    line.append("spark.jars", file_url(wiring.plugin), ',');
    line.append("spark.driver.extraClassPath", wiring.plugin, ':');
    // Unlike spark.plugins, this list survives a job that names plugins of its own.
    line.append("spark.plugins.defaultList", "fatwood.Plugin", ',');
    line.set("spark.fatwood.environment", wiring.description);
    line.set("spark.fatwood.jobFolder", wiring.job_folder);
}

bool is_only_jars(const Environment& environment) {
    const auto is_jar = [](const LayerRef& layer) { return layer.package.starts_with("maven:"); };
    return std::ranges::all_of(environment.layers, is_jar) && std::ranges::all_of(environment.overlays, is_jar) &&
           environment.variables.empty() && environment.secret_names.empty() && environment.init_scripts.empty();
}

// It points each new SparkContext at the launcher. Spark writes the driver's PYTHONPATH into YARN's launch scripts
// unescaped, so it lies in the store, whose path has nothing that a shell would expand.
void add_sitecustomize(const Wiring& wiring, StringMap& variables) {
    const fs::path folder = wiring.job_folder / "python";
    replace_file(folder / "sitecustomize.py", embedded_file("driver/sitecustomize.py"), Durability::survives_kill);
    prepend_path(variables, "PYTHONPATH", folder);
}

void wire_python(SubmitLine& line, const Wiring& wiring, StringMap& variables) {
    if (wiring.environment.python.empty()) {
        if (!is_only_jars(wiring.environment)) return add_sitecustomize(wiring, variables);
        // The workers run their own Python and not our launcher, so Spark is told of the modules inside jars.
        for (const std::string& entry : wiring.environment.python_path) {
            line.append("spark.executorEnv.PYTHONPATH", fmt::format("./{}/prefix/{}", k_launcher_folder, entry), ':');
        }
        return;
    }
    const std::string master = line.get("spark.master");
    const bool is_local = master.empty() || master == "local" || master.starts_with("local[");
    const fs::path workers = (is_local ? wiring.job_folder : fs::path(".")) / k_launcher_folder / "python";
    line.set("spark.pyspark.python", variables["PYSPARK_PYTHON"] = workers);

    // A front end such as ipython stays, where it is the environment's own.
    std::string driver = line.get("spark.pyspark.driver.python");
    if (driver.empty()) driver = value_or(variables, "PYSPARK_DRIVER_PYTHON");
    const fs::path front_end = wiring.driver.prefix / "bin" / driver;
    const bool keeps_front_end = !driver.empty() && !contains(driver, "/") && fs::exists(front_end);
    variables["PYSPARK_DRIVER_PYTHON"] = keeps_front_end ? front_end.native() : wiring.driver.python;
    line.set("spark.pyspark.driver.python", variables["PYSPARK_DRIVER_PYTHON"]);
    add_sitecustomize(wiring, variables);
}

}  // namespace

fs::path conf_folder_of(const SparkInstallation& spark) {
    const std::string chosen = variable("SPARK_CONF_DIR");
    return chosen.empty() ? spark.home / "conf" : fs::absolute(chosen);
}

StringMap variables_for_spark(const SparkInstallation& spark, const fs::path& java_home) {
    StringMap variables = current_variables();
    variables["SPARK_HOME"] = spark.home;
    variables.insert({{"JAVA_HOME", java_home}, {"SPARK_SCALA_VERSION", spark.scala}});
    give_java_a_locale(variables);
    return variables;
}

void refuse_unsupported(const SubmitLine& line) {
    if (!line.get("spark.remote").empty()) {
        throw Error("a Spark Connect client cannot set up the server's executors")
            .with_hint("start the Connect server itself with `fatwood submit`")
            .as_usage();
    }
    if (line.get("spark.submit.deployMode") == "cluster") {
        throw Error("only a job that is submitted can run in cluster deploy mode")
            .with_hint("use `fatwood submit`, or set spark.submit.deployMode to client")
            .as_usage();
    }
}

StringMap wire_job(SubmitLine& line, const Wiring& wiring) {
    StringMap variables = wiring.driver.variables;
    variables["SPARK_HOME"] = wiring.spark.home;
    variables.try_emplace("SPARK_SCALA_VERSION", wiring.spark.scala);
    wire_plugin(line, wiring);
    wire_driver_jars(line, wiring.environment.jars, wiring.driver.prefix, wiring.job_folder);
    wire_python(line, wiring, variables);
    if (!wiring.environment.libraries.empty()) {
        // The loader looks there only when a library is wanted, which is after the plugin has made the folder.
        line.append("spark.executor.extraLibraryPath", fmt::format("./{}/libraries", k_launcher_folder), ':');
    }
    return variables;
}

void wire_any_command(const SubmitLine& line, const SparkInstallation& spark, const fs::path& folder,
                      StringMap& variables) {
    fs::create_directories(folder);
    write_file(folder / "spark-defaults.conf", line.properties(), 0600);
    for (const fs::path& path : list_folder(conf_folder_of(spark))) {
        if (path.filename() != "spark-defaults.conf") fs::create_symlink(path, folder / path.filename());
    }
    variables["SPARK_CONF_DIR"] = folder;
    prepend_path(variables, "PATH", spark.home / "bin");
    for (const fs::path& path : list_folder(spark.home / "python" / "lib")) {
        if (path.extension() == ".zip") prepend_path(variables, "PYTHONPATH", path);
    }
}

}  // namespace fatwood
