#pragma once

#include "node/init_scripts.hpp"
#include "node/loose_files.hpp"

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
