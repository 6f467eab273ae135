#include "route/route.hpp"

#include "base/url.hpp"

namespace fatwood {

const Route k_bare_route{
    [](Start start, const Topology& topology) { return start == Start::bare && topology.mode == DeployMode::client; },
    [](const Topology&, const std::optional<Place>&) { return Needs(); },
    [](const Launch& launch) {
        LaunchPlan plan{launch.line, launch.variables};
        plan.line.append("spark.jars", file_url(launch.plugin_jar), ',');
        return plan;
    }};

const Route& choose_route(Start start, const Topology& topology) {
    // Another program may have nothing to do with Spark, though SPARK_REMOTE is set.
    if (topology.is_connect_client && start != Start::command) {
        throw Error("a Spark Connect client cannot set up the server's executors")
            .with_hint("start the Connect server itself with `fatwood submit`")
            .as_usage();
    }
    for (const Route* route : {&k_bare_route, &k_plugin_route, &k_remote_driver_route}) {
        if (route->serves(start, topology)) return *route;
    }
    throw Error("only a job that is submitted can run in cluster deploy mode")
        .with_hint("use `fatwood submit`, or set spark.submit.deployMode to client")
        .as_usage();
}

}  // namespace fatwood
