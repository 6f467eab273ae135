#include "spark/topology.hpp"

namespace fatwood {

Topology topology_of(const SubmitLine& line, const StringMap& variables) {
    const auto chosen = [&](const std::string& setting, const std::string& variable) {
        const std::string value = line.get(setting);
        return value.empty() ? value_or(variables, variable) : value;
    };
    const std::string master = chosen("spark.master", "MASTER");
    return {master.empty()                                                        ? Master::unset
            : master.starts_with("local") && !master.starts_with("local-cluster") ? Master::local
            : master == "yarn"                                                    ? Master::yarn
                                                                                  : Master::other,
            chosen("spark.submit.deployMode", "DEPLOY_MODE") == "cluster" ? DeployMode::cluster : DeployMode::client,
            !chosen("spark.remote", "SPARK_REMOTE").empty()};
}

}  // namespace fatwood
