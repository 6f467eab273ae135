#include "setup/scripts/exports.hpp"

#include "base/error.hpp"
#include "wire/expansion.hpp"

namespace fatwood {
namespace {

// The kernel starts no program with a variable of 128 KiB.
constexpr size_t k_longest_value = 100'000;

void check_export(const Variable& exported) {
    if (exported.name.starts_with("FATWOOD_")) throw Error("{} is set by fatwood itself", exported.name);
    if (exported.value.find('\0') != std::string::npos) throw Error("{} holds a NUL byte", exported.name);
    if (exported.value.size() > k_longest_value)
        throw Error("{} is longer than the limit of {}", exported.name, human_bytes(k_longest_value));
}

// Leaves `at` on the entry's last line.
Variable read_entry(const Strings& lines, size_t& at) {
    const std::string& line = lines[at];
    const size_t cut = std::min(line.find('='), line.find("<<"));
    const std::string name = line.substr(0, cut);
    if (cut == std::string::npos || !is_variable_name(name)) {
        throw Error("expected NAME=value")
            .with_hint(
                "write no `export`, spaces or quotes; for a value of several lines, write NAME<<END, the "
                "lines, then END");
    }
    if (line[cut] == '=') return {name, line.substr(cut + 1)};
    const std::string end = line.substr(cut + 2);
    Strings value;
    for (++at; at < lines.size() && lines[at] != end; ++at) value.push_back(lines[at]);
    if (at == lines.size()) throw Error("the value of {} has no closing line", name);
    return {name, join(value, "\n")};
}

// `text` with each of the names' values as a reference, the longest first.
std::string with_references(std::string_view text, Strings names, const StringMap& variables) {
    std::ranges::sort(names, std::greater(), [&](const std::string& name) { return variables.at(name).size(); });
    std::string setting;
    while (!text.empty()) {
        const auto name =
            std::ranges::find_if(names, [&](const std::string& one) { return text.starts_with(variables.at(one)); });
        if (name != names.end()) {
            setting += "${" + *name + "}";
            text.remove_prefix(variables.at(*name).size());
        } else {
            setting.append(text.front() == '$' ? 2 : 1, text.front());
            text.remove_prefix(1);
        }
    }
    return setting;
}

}  // namespace

std::vector<Variable> parse_exports(std::string_view text) {
    std::vector<Variable> exports;
    const Strings lines = split_lines(text);
    for (size_t at = 0; at < lines.size(); ++at) {
        if (trim(lines[at]).empty() || lines[at].starts_with('#')) continue;
        const size_t number = at + 1;
        try {
            check_export(exports.emplace_back(read_entry(lines, at)));
        } catch (Error& error) {
            throw error.at(fmt::format("line {} of $FATWOOD_ENV", number));
        }
    }
    return exports;
}

Variable as_setting(const Variable& exported, const StringMap& variables, const Strings& secret_names) {
    Strings names = secret_names;
    names.emplace_back("FATWOOD_PREFIX");
    std::erase_if(names, [&](const std::string& name) { return value_or(variables, name).empty(); });
    const auto convert = [&](std::string_view text) { return with_references(text, names, variables); };

    const std::string_view value = exported.value;
    const std::string old_list = exported.name.ends_with("PATH") ? value_or(variables, exported.name) : "";
    const size_t at = fmt::format(":{}:", value).find(fmt::format(":{}:", old_list));
    if (old_list.empty() || at == std::string::npos) return {exported.name, convert(value)};
    return {exported.name,
            fmt::format("{}${{{}:-{}}}{}", convert(value.substr(0, at)), exported.name,
                        contains(old_list, "}") ? "" : convert(old_list), convert(value.substr(at + old_list.size())))};
}

}  // namespace fatwood
