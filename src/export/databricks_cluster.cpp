#include "export/databricks_cluster.hpp"

#include <re2/re2.h>

#include "project/presets.hpp"
#include "route/preinstalled/cluster_settings.hpp"

namespace fatwood {
namespace {

constexpr const char* k_first_with_volumes = "13.3";
constexpr const char* k_use_dedicated = "set the cluster's access mode to Dedicated";

void require_allowed(const std::string& script, const Json& allowlist, Reporter& reporter) {
    const std::string folder = script.substr(0, script.rfind('/') + 1);
    if (allowlist.is_null()) {
        reporter.warning(
            fmt::format("the cluster starts only if {} is on the metastore's allowlist of init scripts, "
                        "which you may not read",
                        folder));
    } else if (std::ranges::none_of(allowlist.strings(),
                                    [&](const std::string& start) { return script.starts_with(start); })) {
        throw Error("in Standard access mode an init script must be on the metastore's allowlist, and ours is not")
            .with_hint(fmt::format("have an admin add {} to it, or {}", folder, k_use_dedicated));
    }
}

}  // namespace

std::string DatabricksCluster::title() const {
    return "the cluster " + m_details["cluster_id"].text();
}

std::string DatabricksCluster::runtime() const {
    static const RE2 k_version(R"(^(\d+)(\.\d+)?\.x-)");
    std::string major, minor;
    if (!RE2::PartialMatch(spark_version(), k_version, &major, &minor)) return "";
    // From 18 on, one preset serves a whole series.
    const std::string series = "databricks-" + major;
    return contains(preset_names(), series) ? series : series + minor;
}

std::string DatabricksCluster::scala() const {
    static const RE2 k_scala(R"(-scala(\d+\.\d+))");
    std::string version;
    RE2::PartialMatch(spark_version(), k_scala, &version);
    return version;
}

Strings DatabricksCluster::modes_with_allowlist() {
    return {"USER_ISOLATION", "DATA_SECURITY_MODE_STANDARD", "DATA_SECURITY_MODE_AUTO"};
}

// The automatic mode is Standard, except on machine learning and GPU runtimes and before 14.3.
bool DatabricksCluster::is_standard_mode() const {
    const std::string& mode = m_details["data_security_mode"].text();
    if (mode != "DATA_SECURITY_MODE_AUTO") return contains(modes_with_allowlist(), mode);
    return !m_details["use_ml_runtime"].boolean() && !contains(spark_version(), "-ml-") &&
           !contains(spark_version(), "-gpu-") && compare_versions(split_once(runtime(), '-').second, "14.3") >= 0;
}

void DatabricksCluster::require_volume_scripts() const {
    const std::string& source = m_details["cluster_source"].text();
    if (!source.empty() && source != "UI" && source != "API") {
        throw Error("{} was made by Databricks itself ({}), and cannot be edited", title(), source)
            .with_hint("put the settings of `fatwood export databricks` in the job's or pipeline's own cluster");
    }
    const std::string& mode = m_details["data_security_mode"].text();
    if (mode != "SINGLE_USER" && mode != "DATA_SECURITY_MODE_DEDICATED" && !contains(modes_with_allowlist(), mode)) {
        throw Error("the access mode of {} ({}) has no Unity Catalog, so its nodes cannot read a volume", title(),
                    mode.empty() || mode == "NONE" ? "No isolation shared" : mode)
            .with_hint(k_use_dedicated);
    }
    if (!runtime().empty() && compare_versions(split_once(runtime(), '-').second, k_first_with_volumes) < 0) {
        throw Error("{} runs {}, and init scripts in a volume need runtime {} or later", title(), spark_version(),
                    k_first_with_volumes);
    }
    if (m_details["dependency_mode"].text() == "DEPENDENCY_MODE_ENVIRONMENTS") {
        throw Error("{} takes its dependencies from environments, and runs no init scripts", title())
            .with_hint("set its dependency mode to cluster libraries");
    }
}

void DatabricksCluster::require_fit(const PlatformExport& request, const std::string& script, const Json& allowlist,
                                    Reporter& reporter) const {
    const Environment& environment = request.environment;
    if (is_standard_mode()) {
        if (!environment.jars.empty()) {
            throw Error(
                "in Standard access mode, user code is kept apart from Spark's class path, so it could not use {}",
                environment.jars.size() == 1 ? "the jar" : "the jars")
                .with_hint(k_use_dedicated);
        }
        require_allowed(script, allowlist, reporter);
        reporter.warning("in Standard access mode, UDFs run in a sandbox that may not see the environment");
    }
    const StringMap variables = m_details["spark_env_vars"].string_map();
    for (const std::string& name : environment.secret_names) {
        if (variables.contains(name)) continue;
        throw Error("{} does not set the secret {}, and fatwood uploads no secrets", title(), name)
            .with_code("variable-missing")
            .with_hint(fmt::format("add {}={{{{secrets/SCOPE/KEY}}}} to its environment variables", name));
    }
    if (const std::string other = value_or(variables, "FATWOOD_SOURCE", request.location); other != request.location) {
        throw Error("{} sets FATWOOD_SOURCE, so its nodes would look in {}", title(), other)
            .with_hint("remove that variable, or give the same folder as --volume");
    }
    const StringMap present = m_details["spark_conf"].string_map();
    const bool is_one_node =
        m_details["is_single_node"].boolean() || value_or(present, "spark.master").starts_with("local");
    if (is_one_node && !variables.contains("FATWOOD_ROLE") &&
        std::ranges::count(environment.init_scripts, "executors", &InitScript::on) > 0) {
        reporter.warning("on a single node, scripts for executors run only if the cluster sets FATWOOD_ROLE=local");
    }
    Strings differing;
    for (const auto& [name, value] : users_settings(request)) {
        if (!present.contains(name) || present.at(name) != value) differing.push_back(name);
    }
    if (!differing.empty()) {
        reporter.warning("deploy leaves the cluster's Spark settings alone, and they differ from [spark] in " +
                         join(differing, ", "));
    }
}

void DatabricksCluster::require_editable(bool may_restart) const {
    if (is_running() && !may_restart) {
        throw Error("{} is running, and changing its init scripts would restart it", title())
            .with_hint("add --restart, or stop the cluster first");
    }
    if (!is_running() && state() != "TERMINATED") {
        throw Error("{} is {}, and can be edited only while it is running or stopped", title(),
                    state().empty() ? "in an unknown state" : to_lower(state()))
            .with_hint("try again when it has settled");
    }
}

std::optional<Json> DatabricksCluster::init_scripts_with(const std::string& script) const {
    const Json::Array& present = m_details["init_scripts"].items();
    Json scripts = Json::array();
    bool is_placed = script.empty();
    for (const Json& entry : present) {
        if (!is_node_script(entry["volumes"]["destination"].text())) {
            scripts.push(entry);
        } else if (!std::exchange(is_placed, true)) {
            scripts.push(volume_script(script));
        }
    }
    if (!is_placed) scripts.push(volume_script(script));
    if (scripts.dump() == Json::array(present).dump()) return std::nullopt;
    // The SDK drops what it does not know, and the list is replaced whole.
    if (std::ranges::any_of(present, [](const Json& entry) { return entry.members().empty(); })) {
        throw Error("{} has a kind of init script that this databricks-sdk does not know, and an edit would lose it",
                    title())
            .with_hint("run `pip install --upgrade databricks-sdk`");
    }
    return scripts;
}

}  // namespace fatwood
