#include "agent/probe/mask.hpp"

#include <algorithm>

#include "wire/credentials.hpp"
#include "wire/probe.hpp"

namespace fatwood {
namespace {

// A value such as "true" or "1" would blot out ordinary text.
constexpr size_t k_shortest_declared = 4;
constexpr size_t k_shortest_guessed = 8;

}  // namespace

Mask::Mask(const StringMap& variables, Strings secret_names) : m_names(std::move(secret_names)) {
    for (const auto& [name, value] : variables) {
        if (!is_secret(name, value)) continue;
        // Output is cut by lines, so a key may appear in part.
        for (const std::string& line : split_lines(value)) {
            if (line.size() >= (contains(m_names, name) ? k_shortest_declared : k_shortest_guessed))
                m_values.push_back(line);
        }
    }
    std::ranges::sort(m_values, std::greater(), &std::string::size);
}

bool Mask::is_secret(const std::string& name, const std::string& value) const {
    return contains(m_names, name) || names_a_credential(name) || is_token(value);
}

std::string Mask::variable(const std::string& name, const std::string& value) const {
    return is_secret(name, value) ? std::string(k_masked) : text(value);
}

std::string Mask::text(std::string_view text) const {
    std::string result(text);
    for (const std::string& value : m_values) result = replace_all(result, value, k_masked);
    return with_credentials_masked(result, k_masked);
}

}  // namespace fatwood
