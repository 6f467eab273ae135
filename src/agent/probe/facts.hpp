#pragma once

#include "agent/probe/site.hpp"

namespace fatwood {

// The system, the JVM, the GPUs and the free disk.
void add_machine_facts(const Site& site, const StringMap& jvm, NodeReport& report);

// Whether a store can be used and, in an environment, whether every file of it is as the lock has it.
void add_store_facts(const Site& site, const StringMap& jvm, NodeReport& report);

}  // namespace fatwood
