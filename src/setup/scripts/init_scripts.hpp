#pragma once

#include "setup/set_up.hpp"

namespace fatwood {

// "driver", "executor" or "local", as $FATWOOD_ROLE has it.
std::string name_of(Role role);

// In the manifest's order.
std::vector<InitScript> scripts_for(const Environment& environment, Role role);

struct InitResult {
    std::vector<ScriptRun> runs;
    std::vector<Variable> exports;  // as [env] values
};

// Runs the scripts of the context's role in order, with `variables` and what the earlier ones exported, and reports
// each to the context as it starts, goes on and ends. The first that fails is an Error.
InitResult run_init_scripts(const Environment& environment, StringMap variables, const SetUp& context);

}  // namespace fatwood
