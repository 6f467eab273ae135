#pragma once

#include "wire/finding.hpp"
#include "workspace/workspace.hpp"

namespace fatwood {

struct Capture {
    std::string node;  // the executor that the file describes
    Findings drift;    // how the others differ from it
};

// Starts an application with `spark_options`, and writes the first executor's survey to `file`.
// Whatever goes wrong, an older file stays as it is.
Capture capture_target(Workspace& workspace, const fs::path& file, const Strings& spark_options);

}  // namespace fatwood
