#pragma once

#include <functional>

#include "workspace/workspace.hpp"

// What `import fatwood` asks for. The kernel is the Python process that asks: a notebook's, or any program's.
#include "base/json.hpp"

namespace fatwood {

struct Kernel {
    // What python/fatwood tells of its process and, where there is one, of its session.
    Json facts;
    // Has the kernel do what only it can, and returns its answer. python/fatwood names the actions.
    std::function<Json(const std::string& action, const Json& arguments)> call;
    // Tells the kernel that the work is done, and waits for its end: what it imports must stay leased.
    std::function<void()> stay;
};

// Runs the JVM of a new PySpark driver, which ends when our standard input does. Returns its status.
int serve_session(Workspace& workspace, const Kernel& kernel);

// Brings the manifest's Python packages and tools to the kernel's running session.
void attach_to_session(Workspace& workspace, const Kernel& kernel);

}  // namespace fatwood
