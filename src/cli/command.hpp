#pragma once

#include <functional>

#include "cli/console.hpp"
#include "workspace/workspace.hpp"

namespace fatwood {

enum class Takes { nothing, one_value, optional_value, many_values };

// A name that starts with "-" is an option ("-o,--output"); any other is positional ("FILE").
struct Parameter {
    std::string name;
    std::string help;
    Takes takes = Takes::nothing;
    bool required = false;
};

// What a command is called with. Parameters are looked up by their name exactly as it was declared.
struct Invocation {
    Workspace& workspace;
    Console& console;
    std::map<std::string, Strings> given;
    Strings forwarded;

    bool has(const std::string& name) const { return given.contains(name); }
    Strings values(const std::string& name) const { return has(name) ? given.at(name) : Strings(); }
    std::string value(const std::string& name) const { return values(name).empty() ? "" : given.at(name).back(); }
    bool wants_json() const { return workspace.options().json; }
};

// Which of a command's arguments go to another program, unread.
enum class Forwards {
    nothing,
    everything,       // as `submit` and `run` do
    unknown_options,  // its own parameters are taken out wherever they stand, as `doctor` does
};

struct CommandSpec {
    std::string name;  // "lock", or "cache info"
    std::string summary;
    std::string examples;  // for --help, one a line
    std::vector<Parameter> parameters;
    Forwards forwards = Forwards::nothing;
    std::function<int(Invocation&)> run;  // returns the exit status
};

std::vector<CommandSpec>& all_commands();

// Each command's file holds one:  const Registration k_lock({.name = "lock", ...});
struct Registration {
    explicit Registration(CommandSpec command) { all_commands().push_back(std::move(command)); }
};

}  // namespace fatwood
