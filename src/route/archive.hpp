#pragma once

#include "release/release.hpp"

// Spark unpacks an archive on each node, and starts fatwood-node as its bin/python.
namespace fatwood {

inline constexpr const char* k_archive_name = "environment.tar.gz";
inline constexpr const char* k_archive_jars = "environment-jars";

// All that plain spark-submit needs, where those two lie in the folder at `address`.
StringMap archive_settings(const Release& release, const std::string& address);

}  // namespace fatwood
