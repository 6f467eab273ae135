#include "wire/attachment.hpp"

#include "base/url.hpp"

namespace fatwood {
namespace {

// Linux allows a variable 128 kB.
constexpr size_t k_longest_piece = 100'000;

std::string name_of_piece(size_t number) {
    return fmt::format("FATWOOD_SECRETS_{}", number);
}

}  // namespace

std::string encode_secrets(const StringMap& secrets) {
    std::string text;
    for (const auto& [name, value] : secrets) {
        for (const unsigned char letter : fmt::format("{}={}{}", name, value, '\0'))
            text += fmt::format("%{:02X}", letter);
    }
    Strings lines;
    for (size_t at = 0; at < text.size(); at += k_longest_piece)
        lines.push_back(name_of_piece(lines.size()) + "=" + text.substr(at, k_longest_piece));
    return join(lines, "\n");
}

StringMap take_secrets(StringMap& given) {
    std::string text;
    for (size_t number = 0; auto piece = given.extract(name_of_piece(number)); ++number) {
        text += piece.mapped();
        unsetenv(piece.key().c_str());
    }
    StringMap secrets;
    for (const std::string& entry : split(percent_decoded(text), '\0')) {
        if (!entry.empty()) secrets.insert(split_once(entry, '='));
    }
    return secrets;
}

}  // namespace fatwood
