#pragma once

#include "job/events.hpp"
#include "route/route.hpp"
#include "setup/set_up.hpp"

namespace fatwood {

struct JobRequest {
    Start start = Start::submission;
    // One of Spark's own programs, whose options `arguments` are. Under Start::command, they are the whole command.
    std::string program = "spark-submit";
    Strings arguments;
    StringMap settings;  // over the manifest's, and like those on no command line
    bool is_checked = true;
    // For an inspection, to which an executor that cannot be set up is only an event.
    bool runs_no_task = false;

    // Last changes to the plan. The driver is empty unless it is on this machine.
    std::function<void(LaunchPlan&, const Environment&, const Assembled& driver)> adjust;
    // Where this is set, it gets the job's output, which otherwise goes straight to ours.
    std::function<void(Stream, std::string_view)> on_output;
    std::function<void(const JobEvent&)> on_event;
};

// Every Spark that fatwood starts is started here: it chooses the route, makes the release, does what the route needs,
// and carries out its plan. Returns the job's status. An executor that cannot be set up before the first task is an
// Error.
int run_job(Workspace& workspace, const JobRequest& request);

}  // namespace fatwood
