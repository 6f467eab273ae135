#include "route/preinstalled/cluster_settings.hpp"

#include "base/url.hpp"

namespace fatwood {
namespace {

using Files = std::map<std::string, Json>;

constexpr int64_t k_seconds_to_install = 600;

void append(std::string& list, const std::string& item, char separator) {
    if (!list.empty()) list += separator;
    list += item;
}

std::string launcher(const PlatformExport& request, const char* name) {
    return install_folder(request.platform) / "bin" / name;
}

// The class paths are left alone, as setting one would drop the platform's own entries.
StringMap yarn_settings(const PlatformExport& request) {
    StringMap settings = users_settings(request);
    settings["spark.pyspark.python"] = launcher(request, "python");
    settings["spark.fatwood.run"] = launcher(request, "run");
    for (const std::string& jar : request.environment.jars) {
        append(settings["spark.jars"], "local:" + percent_encoded(install_folder(request.platform) / "prefix" / jar),
               ',');
    }
    return settings;
}

Files for_databricks(const PlatformExport& request, const std::string& script) {
    Json cluster = Json::object({{"init_scripts", Json::array({volume_script(script)})}});
    StringMap variables;
    for (const std::string& name : request.environment.secret_names) variables[name] = "{{secrets/SCOPE/" + name + "}}";
    if (request.location == placeholder_location(request.platform)) variables["FATWOOD_SOURCE"] = request.location;
    if (!variables.empty()) cluster.set("spark_env_vars", variables);
    if (const StringMap settings = users_settings(request); !settings.empty()) cluster.set("spark_conf", settings);
    return {{"databricks-cluster.json", cluster}};
}

// A bootstrap action runs before Spark is installed, so everything else is said here.
Files for_emr(const PlatformExport& request, const std::string& script) {
    StringMap settings = yarn_settings(request);
    StringMap exports{{"PYSPARK_PYTHON", launcher(request, "python")}};
    if (!request.environment.libraries.empty()) {
        // EMR's own extraLibraryPath names Hadoop's codecs.
        const std::string folder = install_folder(request.platform) / "libraries";
        append(settings["spark.executorEnv.LD_LIBRARY_PATH"], folder, ':');
        append(settings["spark.yarn.appMasterEnv.LD_LIBRARY_PATH"], folder, ':');
        exports["LD_LIBRARY_PATH"] = folder + "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}";
    }
    const auto classification = [](const char* name, const StringMap& properties) {
        return Json::object({{"Classification", name}, {"Properties", properties}});
    };
    const Json configurations = Json::array(
        {classification("spark-defaults", settings),
         classification("spark-env", {}).set("Configurations", Json::array({classification("export", exports)}))});
    Json action = Json::object({{"Path", script}, {"Args", Strings{request.location}}});

    Json cluster = Json::object();
    if (request.target.name.starts_with("emr-")) cluster.set("ReleaseLabel", request.target.name + ".0");
    cluster.set("Applications", Json::array({Json::object({{"Name", "Spark"}})}));
    cluster.set("BootstrapActions",
                Json::array({Json::object({{"Name", "fatwood"}, {"ScriptBootstrapAction", action}})}));
    cluster.set("Configurations", configurations);
    return {{"emr-cluster.json", cluster},
            {"emr-bootstrap-actions.json", Json::array({action.set("Name", "fatwood")})},
            {"emr-configurations.json", configurations}};
}

Files for_dataproc(const PlatformExport& request, const std::string& script) {
    StringMap settings = yarn_settings(request);
    if (!request.environment.libraries.empty()) {
        for (const char* name : {"spark.driver.extraLibraryPath", "spark.executor.extraLibraryPath"}) {
            append(settings[name], install_folder(request.platform) / "libraries", ':');
        }
    }
    StringMap properties{{"spark-env:PYSPARK_PYTHON", launcher(request, "python")}};
    for (const auto& [name, value] : settings) properties["spark:" + name] = value;
    int64_t seconds = k_seconds_to_install;
    for (const InitScript& init : request.environment.init_scripts) seconds += init.timeout_seconds;
    const std::string timeout = fmt::format("{}s", seconds);
    const StringMap metadata{{"fatwood-source", request.location}};

    Json software = Json::object({{"properties", properties}});
    Json flags = Json::object({{"--initialization-actions", Strings{script}},
                               {"--initialization-action-timeout", timeout},
                               {"--metadata", metadata},
                               {"--properties", properties}});
    if (request.target.name.starts_with("dataproc-")) {
        // "ubuntu-22.04" is "ubuntu22" there.
        const std::string image = fmt::format("{}-{}{}", split_once(request.target.name, '-').second,
                                              replace_all(split_once(request.target.os, '.').first, "-", ""),
                                              request.target.arch == "aarch64" ? "-arm" : "");
        software.set("imageVersion", image);
        flags.set("--image-version", image);
    }
    const Json action = Json::object({{"executableFile", script}, {"executionTimeout", timeout}});
    const Json config = Json::object({{"initializationActions", Json::array({action})},
                                      {"gceClusterConfig", Json::object({{"metadata", metadata}})},
                                      {"softwareConfig", software}});
    return {{"dataproc-cluster.json", Json::object({{"config", config}})}, {"dataproc-flags.json", flags}};
}

}  // namespace

std::map<std::string, Json> cluster_settings(const PlatformExport& request, const std::string& script) {
    const std::string path = request.location + "/" + script;
    if (request.platform == Platform::databricks) return for_databricks(request, path);
    return request.platform == Platform::emr ? for_emr(request, path) : for_dataproc(request, path);
}

StringMap users_settings(const PlatformExport& request) {
    StringMap settings = request.settings;
    std::erase_if(settings, [](const auto& setting) {
        return setting.first == "spark.master" || setting.first.starts_with("spark.fatwood.");
    });
    return settings;
}

Json volume_script(const std::string& path) {
    return Json::object({{"volumes", Json::object({{"destination", path}})}});
}

}  // namespace fatwood
