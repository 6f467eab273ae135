#pragma once

#include "node/assemble.hpp"
#include "spark/installation.hpp"
#include "spark/submit_line.hpp"

namespace fatwood {

// What a job is connected to. All paths are on this machine.
struct Wiring {
    const SparkInstallation& spark;
    const Environment& environment;
    const Assembled& driver;
    fs::path description;  // the environment's JSON, beside its layers
    fs::path job_folder;   // private, and gone with the job
    fs::path plugin;       // our jar
};

// Where Spark would look for spark-defaults.conf.
fs::path conf_folder_of(const SparkInstallation& spark);

// This process's variables, with those that `spark` needs to start.
StringMap variables_for_spark(const SparkInstallation& spark, const fs::path& java_home);

// Throws for a way of starting Spark that cannot carry an environment.
void refuse_unsupported(const SubmitLine& line);

// Adds our plugin and launcher to the user's settings, and returns the variables to start Spark with.
StringMap wire_job(SubmitLine& line, const Wiring& wiring);

// Makes `folder` a copy of Spark's configuration in which `line`'s settings are the defaults, for a Spark that some
// other program starts. Adds to `variables` what that program needs to find it, Spark and PySpark.
void wire_any_command(const SubmitLine& line, const SparkInstallation& spark, const fs::path& folder,
                      StringMap& variables);

}  // namespace fatwood
