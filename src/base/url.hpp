#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fatwood {

// "file:///my%20folder"
std::string file_url(const std::filesystem::path& path);
// The same without its scheme.
std::string percent_encoded(const std::filesystem::path& path);
std::string percent_decoded(std::string_view text);

// The path of a `file:` URL; any other text as it is.
std::string without_file_scheme(std::string_view address);

}  // namespace fatwood
