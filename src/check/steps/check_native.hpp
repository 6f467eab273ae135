#pragma once

#include "check/steps/check.hpp"

namespace fatwood {

// The findings on native code. Builds the environment, unless it is made of jars alone.
Findings check_native_code(Workspace& workspace, const Lock& lock, const CheckedJob& job);

}  // namespace fatwood
