#pragma once

#include "route/route.hpp"

namespace fatwood {

// Puts an environment's jars on the driver's class path where --packages would: in Spark's loader for user code, after
// Spark's own jars and those of --jars.
//
// Naming them in spark.jars would also send them to every executor of every job. So spark.jars gets one small jar
// whose manifest names the others through a link in the job's folder. On an executor there is no such link, the JVM
// passes over those names, and the plugin adds the node's own copies.
void add_driver_jars(const Launch& launch, LaunchPlan& plan);

// A jar that holds nothing but a manifest with this Class-Path.
std::string class_path_jar(const Strings& urls);

}  // namespace fatwood
