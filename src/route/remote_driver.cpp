#include "route/remote_driver.hpp"

#include "base/url.hpp"
#include "repository/hadoop.hpp"
#include "wire/names.hpp"

namespace fatwood {
namespace {

std::string url_in(const std::string& root, const std::string& name) {
    return root.starts_with('/') ? file_url(fs::path(root) / name) : root + "/" + name;
}

// As Hadoop's WritableUtils.writeVLong writes one that is not negative.
std::string hadoop_number(size_t number) {
    if (number < 128) return {static_cast<char>(number)};
    std::string bytes;
    for (; number > 0; number >>= 8) bytes.insert(bytes.begin(), static_cast<char>(number));
    return static_cast<char>(-112 - std::ssize(bytes)) + bytes;
}

Needs needs(const Topology& topology, const std::optional<Place>& place) {
    const bool is_yarn = topology.master == Master::yarn;
    if (!is_yarn && !place) {
        throw Error("in cluster deploy mode the driver cannot reach the layers on this machine")
            .with_hint("run `fatwood publish URI` and submit with --env, or use --deploy-mode client")
            .as_usage();
    }
    // Nothing says that YARN's nodes have a folder of this machine's.
    return {.secrets = is_yarn, .staging = is_yarn && (!place || is_folder_address(place->root))};
}

// Adds what only a known job can have: a JVM job's jars before its main class is loaded and, on YARN, a Python driver
// on a node that has no Python, the secrets, and a way back for the nodes' reports.
LaunchPlan plan(const Launch& launch) {
    LaunchPlan plan{launch.line, launch.variables};
    SubmitLine& line = plan.line;
    const Place& place = launch.place.value();
    add_published(line, place);
    if (!launch.main_class.empty()) {
        line.set_option("--class", "fatwood.Main");
        line.set("spark.fatwood.mainClass", launch.main_class);
        if (line.get("spark.app.name").empty()) line.set("spark.app.name", launch.main_class);
    }
    if (launch.topology.master != Master::yarn) return plan;

    if (launch.main_class.empty() && !launch.environment.python.empty()) {
        line.append("spark.yarn.dist.files",
                    fmt::format("{}#{}", url_in(place.root, place.files.node), k_driver_python), ',');
        line.set("spark.pyspark.driver.python", fmt::format("./{}", k_driver_python));
    }
    if (!launch.environment.libraries.empty())
        line.append("spark.driver.extraLibraryPath", fmt::format("./{}/libraries", k_launcher_folder), ':');
    if (!launch.secrets.empty()) plan.memory_files["HADOOP_TOKEN_FILE_LOCATION"] = hadoop_credentials(launch.secrets);
    if (to_lower(line.get("spark.yarn.submit.waitAppCompletion")) != "false") {
        line.set("spark.fatwood.staging", k_staging_address);
        line.set("spark.fatwood.reports", plan.reports = "reports/" + launch.run_id);
    }
    return plan;
}

}  // namespace

const Route k_remote_driver_route{[](Start start, const Topology& topology) {
                                      return start == Start::submission && topology.mode == DeployMode::cluster;
                                  },
                                  needs, plan};

void add_published(SubmitLine& line, const Place& place) {
    const auto& [root, files] = place;
    // Spark decodes a URL, and then reads it again as a list and a pattern.
    if (const size_t at = root.find_first_of(",*?[]{}\\#%:"); root.starts_with('/') && at != std::string::npos) {
        throw Error("Spark cannot name a file in {}, because of its '{}'", root, root[at])
            .with_hint("move the folder, or link to it from a plainer path")
            .as_usage();
    }
    line.append("spark.jars", url_in(root, files.plugin), ',');
    line.append("spark.submit.pyFiles", url_in(root, files.python_hook), ',');
    line.append("spark.plugins.defaultList", "fatwood.Plugin", ',');
    line.set("spark.fatwood.published", root + "/" + files.description);
    // The driver's set-up counts against this, 100 s by default. YARN itself allows ten minutes.
    if (line.get("spark.yarn.am.waitTime").empty()) line.set("spark.yarn.am.waitTime", "10min");
}

std::string hadoop_credentials(const StringMap& secrets) {
    const std::string version = hadoop_number(0);
    const std::string tokens = hadoop_number(0);
    std::string bytes = "HDTS" + version + tokens + hadoop_number(secrets.size());
    for (const auto& [name, value] : secrets) {
        for (const std::string& field : {"fatwood." + name, value}) bytes += hadoop_number(field.size()) + field;
    }
    return bytes;
}

}  // namespace fatwood
