#include "base/url.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/text.hpp"

namespace fatwood {

std::string file_url(const std::filesystem::path& path) {
    return "file://" + percent_encoded(path);
}

std::string percent_encoded(const std::filesystem::path& path) {
    std::string url;
    for (const unsigned char letter : path.native()) {
        const bool plain = std::isalnum(letter) != 0 || contains("/._-+", std::string(1, static_cast<char>(letter)));
        url += plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
    }
    return url;
}

std::string percent_decoded(std::string_view text) {
    std::string result;
    for (size_t i = 0; i < text.size(); ++i) {
        uint8_t byte = 0;
        const char* digits = text.data() + i + 1;
        const bool escaped =
            text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        result += escaped ? static_cast<char>(byte) : text[i];
        if (escaped) i += 2;
    }
    return result;
}

std::string without_file_scheme(std::string_view address) {
    for (const std::string_view start : {"file://localhost/", "file:///", "file:/"}) {
        if (address.starts_with(start)) return "/" + percent_decoded(address.substr(start.size()));
    }
    for (const std::string_view start : {"file://", "file:"}) {
        if (address.starts_with(start)) return percent_decoded(address.substr(start.size()));
    }
    return std::string(address);
}

}  // namespace fatwood
