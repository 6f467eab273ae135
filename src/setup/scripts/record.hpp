#pragma once

#include "setup/loose_files.hpp"
#include "setup/scripts/init_scripts.hpp"

namespace fatwood {

// What later jobs need to know of a tree's scripts. It is written only when all of them have succeeded.
struct ScriptRecord {
    InitResult init;
    LooseFiles loose;
};

void write_script_record(const TreePaths& tree, const ScriptRecord& record);
// Nothing where it is missing or damaged.
std::optional<ScriptRecord> read_script_record(const TreePaths& tree);

}  // namespace fatwood
