#pragma once

#include "setup/set_up.hpp"

// fatwood-node under a platform's init script, which sets a node up once, for all of its users, before Spark starts.
namespace fatwood {

// What a search path gains before and after the entries that a process has already.
struct ListChange {
    std::string front, back;

    bool operator==(const ListChange&) const = default;
};

// An activation that can be applied to any process's variables, any number of times.
struct VariableChanges {
    StringMap values;
    std::map<std::string, ListChange> lists;
};

// A variable that the environment names counts even where it had that value before. Secrets never count.
VariableChanges changes_between(const StringMap& before, const StringMap& after, const Environment& environment);
// For bash to source.
std::string as_shell(const VariableChanges& changes);

// `fatwood-node install DESCRIPTION HOME ROLE`, with the layers in ../layers of the description.
// docs/reference/formats.md lists what HOME then holds.
int install_for_all_users(const Strings& arguments);
// `fatwood-node layers DESCRIPTION`: their files' names, one a line.
int print_layer_names(const fs::path& description);

}  // namespace fatwood
