#pragma once

#include "spark/installation.hpp"
#include "workspace/workspace.hpp"

// Which Spark and Java a command uses, fetching into the cache what this machine lacks.
namespace fatwood {

// The Spark that starts jobs: this machine's, else the target's version from PyPI.
SparkInstallation spark_to_run(Workspace& workspace);

// Apache's jars for the target's Spark version, in class-path order: this machine's where they match, else fetched.
std::vector<fs::path> spark_jars_for(Workspace& workspace);

// JAVA_HOME, else the home of the `java` on the PATH, else conda-forge's openjdk. That is also taken where Spark has to
// be fetched and does not run on this machine's Java.
fs::path java_home(Workspace& workspace);

// A `java` program of any version, for fatwood's own use.
fs::path any_java(Workspace& workspace);

}  // namespace fatwood
