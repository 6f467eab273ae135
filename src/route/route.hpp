#pragma once

#include "release/release.hpp"
#include "spark/topology.hpp"

namespace fatwood {

// What the user asked to have started.
enum class Start {
    submission,  // spark-submit, whose driver may run anywhere
    session,     // one of Spark's shells, or a notebook's JVM
    command,     // any other program, which may start Spark itself
    bare,        // spark-submit with no environment
};

// What must be done before a route can plan.
struct Needs {
    bool driver_here = false;  // set the environment up on this machine
    bool secrets = false;
    bool staging = false;  // push the release to the user's folder on the cluster
};

// All that a route may plan with. Paths are on this machine.
struct Launch {
    std::string program;  // Spark's, such as "spark-shell"
    SubmitLine line;
    Topology topology;
    StringMap variables;  // activated, where the driver is here
    fs::path job_folder;  // private, and gone with the job
    fs::path plugin_jar;

    Environment environment;
    std::optional<Place> place;
    StringMap secrets;

    // Where the driver is here.
    fs::path description;  // the environment's JSON, beside its layers
    fs::path prefix;
    std::string python;
    Strings programs;  // in the prefix's bin

    // Where it is not.
    std::string main_class;  // empty for a job that is no jar
    std::string run_id;
};

struct LaunchPlan {
    SubmitLine line;
    StringMap variables;
    std::map<fs::path, std::string> files;  // to write first
    std::map<fs::path, fs::path> links;
    StringMap memory_files;  // by the variable to whose list its path is added: content that must reach no disk
    std::string reports;     // the staging folder's subfolder in which nodes leave their events, if they do
};

// One way from a release to a running Spark. Its functions neither read nor write anything.
struct Route {
    bool (*serves)(Start start, const Topology& topology);
    // Throws where the route cannot carry a release that lies only at `place`, or nowhere yet.
    Needs (*needs)(const Topology& topology, const std::optional<Place>& place);
    LaunchPlan (*plan)(const Launch& launch);
};

extern const Route k_plugin_route;
extern const Route k_remote_driver_route;
extern const Route k_bare_route;

// Throws for a way of starting Spark that cannot carry an environment.
const Route& choose_route(Start start, const Topology& topology);

}  // namespace fatwood
