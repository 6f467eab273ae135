#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "base/files.hpp"
#include "base/reporter.hpp"
#include "base/text.hpp"

namespace fatwood {

// This process's variables.
StringMap current_variables();
// Empty where it is unset.
std::string variable(const char* name);
std::optional<fs::path> find_program(const std::string& name, const std::string& search_path = variable("PATH"));
fs::path own_executable();
std::string host_name();

struct Command {
    Strings arguments;                   // the program first, looked up on the child's own PATH
    std::optional<StringMap> variables;  // all of the child's; by default, ours
    fs::path folder;
    std::string input;
    std::optional<std::chrono::milliseconds> timeout;
    // Receives output as it comes, which is then not kept in the Outcome.
    std::function<void(Stream, std::string_view)> on_output;
};

struct Outcome {
    int status = 0;  // 128 + N after signal N
    bool timed_out = false;
    std::string output;
    std::string errors;

    bool ok() const { return status == 0 && !timed_out; }
};

// Runs a helper to its end, in a process group of its own. The whole group is killed on a timeout, on Ctrl-C, and
// when this process dies, however it dies. Throws only where the program cannot be started, or on Ctrl-C.
Outcome run(const Command& command);
// Returns standard output. A failure throws "cannot <purpose>", with the last lines of standard error.
std::string run_checked(const Command& command, std::string_view purpose);

// Runs the user's job on our standard input, passing signals on, and returns its status. Where `on_output` is set it
// receives the listed streams; the others are ours.
int run_attached(const Command& command, std::initializer_list<Stream> captured = {});

// Replaces this process.
[[noreturn]] void exec(const Strings& arguments, const StringMap& variables);

// For what may hold a secret. Other processes of this user open it by `path_of`, for as long as it lives.
File memory_file(const std::string& name, std::string_view content = "");
fs::path path_of(const File& file);

}  // namespace fatwood
