#pragma once

#include "base/json.hpp"

// What `doctor` asks of a node, and what comes back. One fatwood writes and reads both, so neither is a stored format.
namespace fatwood {

struct ProbeRequest {
    Strings imports, commands, libraries, classes;
    Strings secret_names;
    int64_t seconds = 60;  // for each check

    // Empty for a plain Spark job.
    std::string environment_id;
    Strings layers;  // the id of each

    // fatwood-node carries no data of its own.
    std::string python_script, shell_script;
    Strings command_folders, library_folders;  // patterns for where else to look

    bool operator==(const ProbeRequest&) const = default;
};

// A place where something that the job lacks does lie.
struct Lead {
    std::string path;
    std::string obstacle;  // why it is of no use as it is: "not executable", "another version"
    // The line of a shell's start-up file that puts its folder on a search path, where one does.
    std::string file;
    int64_t line = 0;
    std::string statement;

    bool operator==(const Lead&) const = default;
};

enum class CheckKind { python, import, command, library, jvm_class };
enum class CheckState { ok, missing, broken, hung, crashed };

inline constexpr std::array<std::string_view, 5> k_check_kinds{"python", "import", "command", "library", "class"};
inline constexpr std::array<std::string_view, 5> k_check_states{"ok", "missing", "broken", "hung", "crashed"};
std::string_view name_of(CheckKind kind);
std::string_view name_of(CheckState state);

struct Check {
    CheckKind kind = CheckKind::command;
    std::string name;
    CheckState state = CheckState::ok;
    std::string version, origin;
    Strings hidden_copies;  // later on the same search path
    std::string output;     // of what failed
    std::string code;       // the cause, where the node can tell it
    std::string lacks;      // a library whose absence broke it; `elsewhere` is then about that library
    std::vector<Lead> elsewhere;

    bool operator==(const Check&) const = default;
};

struct NodeReport {
    // user, os, kernel, cpu, vector, glibc, java, java_home, spark, scala, gpus, gpu_driver, cuda, gpu_problem, store,
    // store_problem, jvm_path, jvm_library_path. Absent where unknown.
    StringMap facts;
    StringMap variables;
    std::map<std::string, uint64_t> free_bytes;  // "work" and "store"
    std::vector<Check> checks;

    std::string environment_id;  // the active one, where its trees hold every layer asked for
    Strings damaged_packages;

    std::string fact(const std::string& name) const { return value_or(facts, name); }
    const Check* find(CheckKind kind, std::string_view name = "") const;
    bool operator==(const NodeReport&) const = default;
};

inline constexpr std::string_view k_masked = "********";

}  // namespace fatwood
