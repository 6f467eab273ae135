#include "wire/expansion.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace fatwood {
namespace {

constexpr int k_deepest = 16;
// The kernel starts no program with a variable of 128 KiB.
constexpr size_t k_longest_value = 130'000;

bool is_name_character(unsigned char c) {
    return std::isalnum(c) != 0 || c == '_';
}

std::string take_name(std::string_view& text) {
    std::string name(text.begin(), std::ranges::find_if_not(text, is_name_character));
    text.remove_prefix(name.size());
    return name;
}

bool take(std::string_view& text, std::string_view start) {
    if (!text.starts_with(start)) return false;
    text.remove_prefix(start.size());
    return true;
}

void check_length(const std::string& value) {
    if (value.size() <= k_longest_value) return;
    throw Error("its value is longer than the limit of {}", human_bytes(k_longest_value))
        .with_hint("ship the text under [files], and give the variable its path");
}

// Consumes `text` up to its end or, inside a default, the closing brace. With no `variables`, only the syntax counts.
std::string expand(std::string_view& text, const StringMap* variables, int depth) {
    if (depth > k_deepest) throw Error("defaults nest deeper than {} levels", k_deepest);
    std::string result;
    while (!text.empty() && !(depth > 0 && text.front() == '}')) {
        if (take(text, "$$")) {
            result += '$';
            continue;
        }
        if (!take(text, "$")) {
            result += text.front();
            text.remove_prefix(1);
            continue;
        }
        const bool braced = take(text, "{");
        const std::string name = take_name(text);
        if (!is_variable_name(name))
            throw Error("'$' is not followed by a name").with_hint("write $$ for a dollar sign");
        const bool is_set = variables != nullptr && variables->contains(name);
        const std::string value = is_set ? variables->at(name) : "";
        if (braced && take(text, ":-")) {
            const std::string fallback = expand(text, value.empty() ? variables : nullptr, depth + 1);
            result += value.empty() ? fallback : value;
        } else if (variables != nullptr && !is_set) {
            throw Error("the variable {} is not set", name)
                .with_code("variable-missing")
                .with_hint(fmt::format("write ${{{}:-default}} to give it a default, or $$ for a dollar sign", name));
        } else {
            result += value;
        }
        check_length(result);
        if (braced && !take(text, "}")) {
            throw Error("'${{{}' is not closed", name).with_hint("write ${NAME} or ${NAME:-default}");
        }
    }
    check_length(result);
    return result;
}

}  // namespace

bool is_variable_name(std::string_view name) {
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
           std::ranges::all_of(name, is_name_character);
}

std::string expand_variables(std::string_view text, const StringMap& variables) {
    return expand(text, &variables, 0);
}

void check_expansion_syntax(std::string_view text) {
    expand(text, nullptr, 0);
}

}  // namespace fatwood
