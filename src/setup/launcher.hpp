#pragma once

#include "setup/set_up.hpp"
#include "wire/names.hpp"

namespace fatwood {

// What YARN gives every container for HOME. Nobody can write there.
inline constexpr std::string_view k_yarn_home = "/home/";

// Fills a folder through which Spark enters an assembled environment:
//   python, run   links to fatwood-node, which sets the variables and becomes Python, or any command
//   prefix        a link to the environment
//   libraries     a link to its exposed libraries
// The variables are worked out once, so a launch runs no shell. They stay in this process's memory, as they may hold
// secrets, so the folder works for as long as the result lives.
[[nodiscard]] File install_launcher(const fs::path& folder, const fs::path& node_program, const Assembled& assembled);

// What a launcher needs to know: how activation changed the variables, and the interpreter.
std::string encode_activation(const StringMap& before, const StringMap& after, const std::string& python);
// Makes the same changes to `variables`, which Spark may have added to since. Returns the interpreter.
std::string apply_activation(std::string_view encoded, StringMap& variables);

// `arguments[0]` is the `python` or `run` of a launcher folder.
[[noreturn]] void launch(Strings arguments);

}  // namespace fatwood
