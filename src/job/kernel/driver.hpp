#pragma once

#include "job/kernel/kernel.hpp"
#include "wire/environment.hpp"

// The kernel is the driver's Python, but it was started outside the environment and cannot be started again.
namespace fatwood {

// Throws, before anything is built, where the lock is for another Python than the kernel's.
void require_kernels_python(Workspace& workspace, const Kernel& kernel);

// Makes the environment at `prefix` importable in the kernel, and gives it the changes that `activated` holds.
void activate_kernel(Workspace& workspace, const Kernel& kernel, const Environment& environment, const fs::path& prefix,
                     const StringMap& activated);

}  // namespace fatwood
