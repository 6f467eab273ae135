#pragma once

#include "base/text.hpp"

// The names on which fatwood and fatwood-node agree.
namespace fatwood {

// The launcher's folder, in an executor's working directory.
inline constexpr std::string_view k_launcher_folder = "fatwood-env";
// fatwood-node as the Python of a driver on YARN.
inline constexpr std::string_view k_driver_python = "fatwood-driver-python";

// At an archive's root: {"format": 1, "description": the environment's path there}.
inline constexpr const char* k_archive_marker = "fatwood-archive.json";
inline constexpr int k_archive_format = 1;

// What glibc, and so Java, calls the encoding of a process that has no locale.
inline constexpr std::string_view k_ascii_encoding = "ANSI_X3.4-1968";

// Holds the path of the node's own interpreter once an environment that lies over it is active.
inline constexpr const char* k_nodes_python_variable = "FATWOOD_PYTHON";

// The entry of Environment::python_path whose `sitecustomize` adds the packages to that interpreter.
inline std::string site_hook_folder(const std::string& python_version) {
    return "lib/python" + python_version + "/site-hook";
}

}  // namespace fatwood
