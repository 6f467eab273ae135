#pragma once

#include "base/reporter.hpp"
#include "job/script_logs.hpp"

namespace fatwood {

// The init logs that Databricks, EMR or Dataproc delivered, at any depth of `folder`: a run for each of the platform's
// scripts on each node, ours or not, and one for each [[init]] script that ours ran. A run's application is its
// cluster. A file that cannot be read is a warning; finding none is an Error.
ScriptRuns read_delivered_logs(const fs::path& folder, Reporter& reporter);

}  // namespace fatwood
