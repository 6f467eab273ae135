#pragma once

#include <chrono>

#include "wire/order.hpp"
#include "workspace/workspace.hpp"

// Runs a fatwood-node command inside the driver and every executor of a real application. It needs no Python.
namespace fatwood {

enum class Surroundings {
    plain,        // what a job started by spark-submit alone would have
    environment,  // what `fatwood submit` would give it
};

struct Inspection {
    Strings spark_options;
    Surroundings surroundings = Surroundings::plain;
    NodeOrder order;
    std::optional<NodeOrder> first_executor;  // replaces `order` on the first executor to start
    // Where this is set, it makes `order`'s request, once the environment is built.
    std::function<Json(const Environment&)> request_in;
    std::chrono::seconds time_to_start{120};  // for the cluster to start an executor
    std::chrono::seconds time_to_answer{300};
};

struct InspectionResult {
    std::vector<NodeAnswer> nodes;  // the driver, then each executor that the cluster granted, by id
    size_t never_granted = 0;       // of the number that YARN or Kubernetes was asked for
};

// Throws where Spark does not start, or the cluster grants no executor in time.
InspectionResult inspect_cluster(Workspace& workspace, const Inspection& inspection);

}  // namespace fatwood
