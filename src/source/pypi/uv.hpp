#pragma once

#include "os/process.hpp"
#include "source/source.hpp"

namespace fatwood::pypi {

// The one beside our own executable, where our wheel's dependency puts it; else the one on the PATH.
fs::path find_uv();

// This source's part of the cache.
fs::path cache_folder(const SourceContext& context);

// uv with the user's own configuration and the manifest's indexes, run in the manifest's folder.
Command uv(const SourceContext& context, const Strings& arguments);

std::string index_address(const Manifest& manifest, const PythonIndex& index);
// "name=address", as UV_INDEX takes it.
std::string index_entry(const Manifest& manifest, const PythonIndex& index);

// The target as uv names it, such as "x86_64-manylinux_2_28".
std::string platform_of(const Target& target);

inline constexpr const char* k_credentials_hint =
    "where the index NAME needs a password, set UV_INDEX_NAME_USERNAME and UV_INDEX_NAME_PASSWORD, or use ~/.netrc";

// What uv said, under `summary`, with the code and hint that fit the cause.
Error uv_error(const SourceContext& context, const std::string& summary, std::string_view said);

}  // namespace fatwood::pypi
