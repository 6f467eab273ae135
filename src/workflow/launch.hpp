#pragma once

#include "spark/submit_line.hpp"
#include "wire/finding.hpp"
#include "workflow/job_events.hpp"
#include "workflow/published.hpp"

namespace fatwood {

struct JobRequest {
    // One of Spark's own programs, such as "spark-submit" or "pyspark", whose options `arguments` then are.
    // Empty where `arguments` are any other command, which may start Spark itself.
    std::string spark_program;
    Strings arguments;

    // Last changes to the settings; the folder is private and lasts as long as the job.
    std::function<void(SubmitLine&, const fs::path& job_folder)> adjust;
    // Where this is set, it gets the job's output, which otherwise goes straight to ours.
    std::function<void(Stream, std::string_view)> on_output;
    std::function<void(const JobEvent&)> on_event;
    // Where this is set, the job is checked first: it gets the errors and warnings, and an error stops the launch.
    std::function<void(const Findings&)> on_findings;
    // For an inspection, to which an executor that cannot be set up is only an event.
    bool runs_no_task = false;
};

// The job's environment with its layers in this machine's cache: locked, checked and built, or fetched.
Prepared prepare_job(Workspace& workspace, const JobRequest& request, SubmitLine& line,
                     const std::optional<Published>& published);

// Locks, builds and assembles as needed, then runs the job with the environment on its driver and executors.
// Returns the job's status. An executor that cannot be set up before the first task is an Error.
int launch_job(Workspace& workspace, const JobRequest& request);

}  // namespace fatwood
