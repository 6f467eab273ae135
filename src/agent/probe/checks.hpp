#pragma once

#include "agent/probe/site.hpp"

// Each check reports what it met and, where something is missing, where else it lies. None throws for a bad node.
namespace fatwood {

// Finds the program and asks the loader whether it could start. It is not run: nobody knows what it would do.
Check check_command(Site& site, const std::string& name);
// Loads it, with every symbol bound, into a child of the node's own loader: a static program cannot.
Check check_library(Site& site, const std::string& name);

Check check_python(Site& site, const std::string& python);
// Imports it in a process of its own, so that a crash or a hang is just an answer.
Check check_import(Site& site, const std::string& python, const std::string& name);

// From what the JVM said of the class.
Check check_class(Site& site, const StringMap& jvm, const std::string& name);

// Sets the state and output of a check whose process failed, and looks for a library that the loader says it lacks.
void record_failure(Site& site, const Outcome& outcome, Check& check);

}  // namespace fatwood
