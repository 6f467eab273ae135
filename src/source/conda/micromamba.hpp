#pragma once

#include "base/json.hpp"
#include "os/process.hpp"
#include "source/source.hpp"

namespace fatwood::conda {

// The one on the PATH, else its makers' pinned release, which is fetched into the cache and verified.
fs::path find_micromamba(const fs::path& cache, Network network, Reporter& reporter);

// This source's part of the cache.
fs::path cache_folder(const SourceContext& context);

// micromamba with the user's own configuration, keeping its indexes and downloads in `downloads`.
Command micromamba(const SourceContext& context, const fs::path& downloads, const Strings& arguments);

// `micromamba install` of `specs` for the target, into the empty environment `scratch`/prefix.
Command with_specs(const SourceContext& context, const fs::path& scratch, const fs::path& downloads, Strings channels,
                   const Strings& specs);

struct Answer {
    bool ok = false;
    Json json;
    std::string problems;  // its warnings and errors, without credentials
};

// Runs it with --json.
Answer ask(Command command);

// "linux-64" or "linux-aarch64".
std::string platform_of(std::string_view arch);

}  // namespace fatwood::conda
