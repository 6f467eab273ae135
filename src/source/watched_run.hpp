#pragma once

#include <set>

#include "os/process.hpp"
#include "source/file_states.hpp"
#include "source/source.hpp"

namespace fatwood {

// What a program and its descendants took from this machine's files.
struct Reads {
    FileStates states;             // of all that they opened, listed, asked about or missed
    std::set<std::string> opened;  // those of them whose bytes they may have read
};

// Leaves out what they made themselves, the system's own files, the program, the cache, and the interpreter `python` in
// it. Where the reads cannot be known, their states never hold.
Outcome run_watched(const SourceContext& context, Command command, const fs::path& python, Reads& reads);

}  // namespace fatwood
