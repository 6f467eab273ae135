#include <algorithm>

#include "fuzz.hpp"
#include "interop/shell_syntax.hpp"
#include "wire/expansion.hpp"

using namespace fatwood;

namespace {

// Any text is a script: no line is lost or misnumbered, and each word of a plain command can stand in [env].
void scan(std::string_view script) {
    std::string sources;
    size_t number = 1;
    for (const ShellLine& line : split_shell_script(script)) {
        require(!line.source.empty() && line.number == number);
        sources += line.source;
        number += static_cast<size_t>(std::ranges::count(line.source, '\n'));
        for (const ShellCommand& command : line.commands) {
            require(!command.empty());
            for (const ShellWord& word : command) check_expansion_syntax(word.expansion);
        }
    }
    require(sources == script);
}

}  // namespace

void fuzz_one(std::string_view bytes) {
    never_refused(scan, bytes);
}
