#pragma once

#include "workspace/workspace.hpp"

namespace fatwood {

// The application among spark-submit's arguments, or none.
Strings applications_in(const Strings& spark_arguments);

// Unless an option has chosen, takes the manifest at or above the jobs or the working folder, and refuses to choose
// between two. Call it before the manifest is first asked for.
void choose_manifest_for(Workspace& workspace, const Strings& jobs);

}  // namespace fatwood
