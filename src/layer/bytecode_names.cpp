#include "layer/bytecode_names.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace fatwood {

bool is_bytecode(std::string_view path) {
    const size_t slash = path.rfind('/');
    return slash != path.npos && path.substr(0, slash).ends_with(k_bytecode_folder) &&
           contains(path.substr(slash), ".pyc");
}

std::string source_of_bytecode(std::string_view path) {
    if (!is_bytecode(path)) return "";
    const size_t slash = path.rfind('/');
    return fmt::format("{}{}.py", path.substr(0, slash - k_bytecode_folder.size()),
                       path.substr(slash + 1, path.find('.', slash) - slash - 1));
}

}  // namespace fatwood
