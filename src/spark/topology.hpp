#pragma once

#include "spark/submit_line.hpp"

namespace fatwood {

// `unset` is local mode, unless the job chooses a master in its code.
enum class Master { unset, local, yarn, other };
enum class DeployMode { client, cluster };

// Where a job's driver and executors will run.
struct Topology {
    Master master = Master::unset;
    DeployMode mode = DeployMode::client;
    bool is_connect_client = false;

    bool operator==(const Topology&) const = default;
};

// As spark-submit decides it: options beat settings, which beat MASTER, DEPLOY_MODE and SPARK_REMOTE in `variables`.
Topology topology_of(const SubmitLine& line, const StringMap& variables);

}  // namespace fatwood
