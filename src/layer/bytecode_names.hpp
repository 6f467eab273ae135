#pragma once

#include <string>
#include <string_view>

namespace fatwood {

inline constexpr std::string_view k_bytecode_folder = "__pycache__";

// "a/__pycache__/b.cpython-311.pyc", or the draft of it that Python is writing.
bool is_bytecode(std::string_view path);

// "a/b.py" for that path; empty for one that is no bytecode.
std::string source_of_bytecode(std::string_view path);

}  // namespace fatwood
