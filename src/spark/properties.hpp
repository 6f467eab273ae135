#pragma once

#include "base/text.hpp"

namespace fatwood {

// Java's properties format, as Spark reads spark-defaults.conf.
StringMap parse_properties(std::string_view text, const std::string& origin = "settings");
StringMap read_properties(const std::string& path);
std::string format_properties(const StringMap& settings);

}  // namespace fatwood
