#pragma once

#include "os/process.hpp"
#include "spark/installation.hpp"
#include "spark/submit_line.hpp"

namespace fatwood {

// Where Spark would look for spark-defaults.conf.
fs::path conf_folder_of(const SparkInstallation& spark);

// `variables` with those that `spark` needs to start.
StringMap variables_for_spark(const SparkInstallation& spark, const fs::path& java_home,
                              StringMap variables = current_variables());

// Makes `folder` a copy of Spark's configuration in which `line`'s settings are the defaults, for a Spark that some
// other program starts. Adds to `variables` what that program needs to find it, Spark and PySpark.
void offer_spark(const SubmitLine& line, const SparkInstallation& spark, const fs::path& folder, StringMap& variables);

}  // namespace fatwood
