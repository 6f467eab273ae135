#include "workspace/target_choice.hpp"

#include "project/captured.hpp"
#include "project/machine.hpp"
#include "project/presets.hpp"
#include "spark/installation.hpp"

namespace fatwood {
namespace {

Target machine_target() {
    const auto spark = find_spark();
    const Target preset = preset_target("spark-" + (spark ? spark->version : default_spark_version()));
    Target target = this_machine();
    target.name = preset.name;
    target.spark = preset.spark;
    target.scala = spark ? spark->scala : preset.scala;
    target.hadoop = spark ? spark->hadoop : preset.hadoop;
    target.default_python = preset.default_python;
    // These are the cases in which java_home fetches one.
    if (target.java.empty() || (!spark && !spark_runs_on_java(target.spark, target.java))) target.java = preset.java;
    if (target.glibc.empty()) {
        target.glibc = preset.glibc;
        target.assumed.emplace_back("glibc");
    }
    target.notes.emplace_back(spark ? "the manifest names no target, so the cluster is taken to be like this machine"
                                    : "this machine has no Spark, so fatwood fetches this one when it is needed");
    return target;
}

// apt packages are built for one distribution, and this machine's is the only one whose sources are at hand.
void borrow_distribution(Target& target) {
    const Target machine = this_machine();
    if (machine.os.empty() || machine.glibc.empty()) return;
    target.os = machine.os;
    target.glibc = machine.glibc;
    target.assumed.emplace_back("os");
    target.notes.emplace_back("[apt] needs a distribution, so the nodes are taken to run this machine's");
}

Target named_target(const Manifest& manifest) {
    if (!manifest.target.file.empty()) return captured_target(manifest);
    if (manifest.target.runtime.empty()) return machine_target();
    Target target = preset_target(manifest.target.runtime);
    if (!manifest.apt_packages.empty() && target.os.empty() && manifest.target.os.empty()) borrow_distribution(target);
    return target;
}

}  // namespace

Target choose_target(const Manifest& manifest) {
    Target target = named_target(manifest);
    const bool uses_own_python = manifest.python && manifest.python->interpreter == "cluster";
    if (uses_own_python && target.origin == TargetOrigin::this_machine) target.python = own_python_version();
    apply_overrides(target, manifest.target);
    return target;
}

}  // namespace fatwood
