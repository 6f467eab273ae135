#pragma once

#include <chrono>

#include "diagnose/doctor/examination.hpp"
#include "diagnose/inspection.hpp"
#include "job/kernel/kernel.hpp"

namespace fatwood {

struct DoctorRequest {
    Strings spark_options;
    Expectations expect;  // besides the manifest's
    bool ignores_manifest = false;
    std::chrono::seconds time_to_start{120};
    std::chrono::seconds time_for_a_check{60};
    // Where this is set, it asks the nodes, and no application is started.
    std::function<InspectionResult(const Inspection&)> inspect;
};

// Probes the driver and every executor of a new application: in the manifest's environment, or else as plain Spark.
Examination examine_cluster(Workspace& workspace, const DoctorRequest& request);

// Probes the kernel and every executor of its session, as they are now.
Examination examine_session(Workspace& workspace, const Kernel& kernel);

}  // namespace fatwood
