#pragma once

#include <functional>

#include "store/tree.hpp"
#include "wire/script_run.hpp"

namespace fatwood {

// In local mode, one process is both.
enum class Role { driver, executor, local };

// An environment that is ready on this node, and leased for as long as this lives.
struct Assembled {
    fs::path prefix;
    StringMap variables;  // this process's, activated
    fs::path libraries;   // the folder of links to Environment::libraries
    std::string python;   // what to run; empty where the environment has none

    Readiness readiness;
    std::vector<Tree> trees;
};

struct SetUp {
    const Store& store;
    LayerSource& source;
    Reporter& reporter;
    Role role = Role::executor;
    StringMap secrets;  // one that is not here is taken from this process's variables
    std::string host;   // Spark's name for this node; by default, its own
    // Hears of each init script as it starts, goes on and ends, or that it ran earlier. Not always on this thread.
    std::function<void(const ScriptRun&)> on_script = [](const ScriptRun&) {};
    // For a job that no fatwood started, and of which its commands know nothing.
    std::string how_to_give_secrets, how_to_replace_layers;
};

// Every way onto a node ends here. Makes whatever of the environment the store lacks, once however many processes ask,
// runs its scripts, and activates it.
Assembled set_up(const Environment& environment, SetUp context);

// The environment's files alone, to be read and not run: no script runs, and the CPU may be another.
Assembled assemble_files(const Environment& environment, const SetUp& context);

}  // namespace fatwood
