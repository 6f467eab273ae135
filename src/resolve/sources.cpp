#include "resolve/sources.hpp"

#include "resolve/python.hpp"
#include "source/apt/apt.hpp"
#include "source/conda/conda.hpp"
#include "source/grounds.hpp"
#include "source/maven/maven.hpp"
#include "source/pypi/pypi.hpp"

namespace fatwood {
namespace {

Inputs maven_inputs(const SourceContext& context) {
    const Target& target = context.target;
    return {maven::requests(context.manifest),
            {{"spark", target.spark}, {"scala", target.scala}, {"java", target.java}, {"arch", target.arch}}};
}

LockedPackages solve_maven(const SourceContext& context, const Pins& pins, const Lock& /*lock*/) {
    return maven::solve(context, pins);
}

Inputs apt_inputs(const SourceContext& context) {
    const Target& target = context.target;
    const char* base = target.origin == TargetOrigin::preset ? "minimal" : "installed";
    return {{{"apt.packages", context.manifest.apt_packages}},
            {{"os", target.os}, {"arch", target.arch}, {"apt_base", base}}};
}

LockedPackages solve_apt(const SourceContext& context, const Pins& pins, const Lock& /*lock*/) {
    return apt::solve(context, pins);
}

}  // namespace

const std::vector<Source>& sources() {
    static const std::vector<Source> k_sources{
        {Ecosystem::conda, "conda", conda_inputs, solve_conda, conda::stage, conda::is_in_doubt},
        {Ecosystem::pypi, "python", pypi_inputs, solve_pypi, pypi::stage, pypi::is_in_doubt},
        {Ecosystem::maven, "maven", maven_inputs, solve_maven, maven::stage, maven::is_in_doubt},
        {Ecosystem::apt, "apt", apt_inputs, solve_apt, apt::stage, nullptr, apt::lapses},
    };
    return k_sources;
}

}  // namespace fatwood
