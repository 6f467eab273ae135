#pragma once

#include <functional>

#include "base/reporter.hpp"
#include "layer/input.hpp"
#include "project/lock.hpp"
#include "project/manifest.hpp"
#include "project/target.hpp"

// What every source shares. None knows another; resolve/sources.hpp lists them.
namespace fatwood {

enum class Network { online, offline };

struct SourceContext {
    const Manifest& manifest;
    const Target& target;
    fs::path cache;  // a source keeps its downloads in a versioned folder of its own here, such as "conda-v1"
    Network network = Network::online;
    Reporter& reporter;

    // Each of these may have to fetch something, so call it only when it is needed.
    std::function<fs::path()> java;                     // a `java` that runs on this machine
    std::function<std::vector<fs::path>()> spark_jars;  // Apache's jars for the target's Spark
};

// The old lock's packages that should stay as they are unless the manifest rules them out.
using Pins = LockedPackages;

struct StageRequest {
    const Lock& lock;
    LockedPackages packages;  // those of this source that have no layer yet
    fs::path scratch;         // an empty folder that lasts until the layers are written
    // An interpreter of the lock's Python version that runs on this machine, for sdists and bytecode.
    std::function<fs::path()> python;
};

// One package's files, verified against the lock.
struct StagedPackage {
    std::vector<LayerInput> files;
};

}  // namespace fatwood
