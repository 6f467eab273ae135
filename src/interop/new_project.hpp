#pragma once

#include "interop/draft.hpp"

namespace fatwood {

// Writes a manifest at `path`, and the init scripts that it needs, from `files`. The target is `runtime`, else what the
// files say, else this machine's Spark. Nothing that exists is replaced, and a failure leaves nothing behind.
Draft create_project(const fs::path& path, const Strings& files, const std::string& runtime);

}  // namespace fatwood
