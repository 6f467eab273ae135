#include "diagnose/explain/evidence.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

constexpr size_t k_longest_quote = 420;
constexpr size_t k_lead_in = 120;

// Moves a cut back to the start of a UTF-8 character.
size_t whole_character(std::string_view text, size_t place) {
    while (place > 0 && place < text.size() && (text[place] & 0xC0) == 0x80) --place;
    return std::min(place, text.size());
}

}  // namespace

std::string quote_line(std::string_view line, uint64_t number, size_t focus) {
    // Masking comes first: a cut could part a secret from the name that gives it away.
    std::string masked = replace_all(with_credentials_masked(line, "***"), "\r", "^M");
    std::ranges::replace_if(masked, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    const size_t shrunk = line.size() - std::min(line.size(), masked.size());
    const size_t wanted = focus - std::min(focus, shrunk + k_lead_in);
    const size_t start = whole_character(masked, masked.size() <= k_longest_quote ? 0 : wanted);
    const size_t end = whole_character(masked, start + k_longest_quote);
    return fmt::format("line {}: {}{}{}", number, start > 0 ? "..." : "",
                       trim(std::string_view(masked).substr(start, end - start)), end < masked.size() ? "..." : "");
}

}  // namespace fatwood
