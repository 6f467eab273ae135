#include "resolve/resolve.hpp"

#include <algorithm>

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

// In the order of solving.
const std::vector<EcosystemSolver>& solvers() {
    static const std::vector<EcosystemSolver> k_solvers{
        {Ecosystem::conda, "conda", conda_inputs, solve_conda, conda::is_in_doubt},
        {Ecosystem::pypi, "python", pypi_inputs, solve_pypi, pypi::is_in_doubt},
        {Ecosystem::maven, "maven", maven_inputs, solve_maven, maven::is_in_doubt},
        {Ecosystem::apt, "apt", apt_inputs, solve_apt, nullptr, apt::lapses},
    };
    return k_solvers;
}

Inputs inputs_of(const EcosystemSolver& solver, const SourceContext& context) {
    Inputs inputs = solver.inputs(context);
    std::erase_if(inputs.requests, [](const auto& request) { return request.second.empty(); });
    if (inputs.requests.empty()) inputs.target.clear();
    return inputs;
}

Strings differences(const EcosystemSolver& solver, const SourceContext& context, const Inputs& inputs,
                    const Lock& lock) {
    Strings found;
    std::map<std::string, std::pair<Strings, Strings>> lists;
    for (const auto& [key, values] : inputs.requests) lists[key].first = values;
    for (const auto& [key, values] : lock.requests) {
        if (key.starts_with(solver.table + ".")) lists[key].second = values;
    }
    for (const auto& [key, pair] : lists) {
        const auto& [wanted, locked] = pair;
        const size_t before = found.size();
        for (const std::string& value : wanted) {
            if (!contains(locked, value)) found.push_back(fmt::format("{} now has \"{}\"", key, value));
        }
        for (const std::string& value : locked) {
            if (!contains(wanted, value)) found.push_back(fmt::format("{} no longer has \"{}\"", key, value));
        }
        if (found.size() == before && wanted != locked) found.push_back(key + " is in another order");
    }
    for (const auto& [fact, value] : inputs.target) {
        const std::string locked = value_or(lock.target, fact);
        if (locked != value) found.push_back(fmt::format("the target's {} is \"{}\", not \"{}\"", fact, value, locked));
    }
    if (found.empty() && solver.lapses != nullptr) return solver.lapses(context, lock);
    return found;
}

bool is_named(const LockedPackage& package, const std::string& name) {
    if (name == package.key() || pypi::normal_name(name) == pypi::normal_name(package.name)) return true;
    const Strings coordinate = split(package.name, ':');
    return coordinate.size() > 1 && coordinate[1] == name;
}

void require_known(const Strings& names, const Lock& lock) {
    Strings known;
    for (const LockedPackage& package : lock.packages) known.push_back(package.name);
    for (const std::string& name : names) {
        if (std::ranges::any_of(lock.packages, [&](const LockedPackage& package) { return is_named(package, name); }))
            continue;
        const std::optional<std::string> near = nearest(name, known);
        throw Error("cannot upgrade '{}': the lock has no such package", name)
            .with_hint(near ? fmt::format("did you mean '{}'?", *near) : "`fatwood tree` lists them")
            .as_usage();
    }
}

Pins pins_among(LockedPackages packages, const Upgrade& upgrade) {
    std::erase_if(packages, [&](const LockedPackage& package) {
        return upgrade.everything ||
               std::ranges::any_of(upgrade.names, [&](const std::string& name) { return is_named(package, name); });
    });
    return packages;
}

}  // namespace

Strings outdated_parts(const SourceContext& context, const Lock& lock) {
    Strings parts;
    for (const EcosystemSolver& solver : solvers()) {
        for (std::string& part : differences(solver, context, inputs_of(solver, context), lock)) {
            if (!contains(parts, part)) parts.push_back(std::move(part));
        }
    }
    return parts;
}

bool is_in_doubt(const SourceContext& context, const Lock& lock) {
    return std::ranges::any_of(solvers(), [&](const EcosystemSolver& solver) {
        return solver.is_in_doubt != nullptr && solver.is_in_doubt(context, lock);
    });
}

Lock resolve(const SourceContext& context, const Lock& old, const Upgrade& upgrade) {
    Lock lock;
    for (const EcosystemSolver& solver : solvers()) {
        const Inputs inputs = inputs_of(solver, context);
        LockedPackages packages = old.of(solver.ecosystem);
        const Pins pins = pins_among(packages, upgrade);
        const bool ground_moved =
            solver.ecosystem == Ecosystem::pypi && lock.of(Ecosystem::conda) != old.of(Ecosystem::conda);
        if (inputs.requests.empty()) {
            packages.clear();
        } else if (ground_moved || pins.size() != packages.size() ||
                   !differences(solver, context, inputs, old).empty()) {
            context.reporter.status(fmt::format("Resolving [{}] for {}", solver.table, context.target.name));
            packages = solver.solve(context, pins, lock);
        } else if (solver.is_in_doubt != nullptr && solver.is_in_doubt(context, old)) {
            context.reporter.status(fmt::format("Checking [{}] against what may have changed", solver.table));
            LockedPackages again = solver.solve(context, pins, lock);
            if (choices_in(again) != choices_in(packages)) packages = std::move(again);
        }
        std::ranges::sort(packages, {}, &LockedPackage::name);
        lock.packages.insert(lock.packages.end(), packages.begin(), packages.end());
        lock.requests.insert(inputs.requests.begin(), inputs.requests.end());
        lock.target.insert(inputs.target.begin(), inputs.target.end());
        lock.python = python_of(context, lock);
    }
    std::erase_if(lock.target, [](const auto& fact) { return fact.second.empty(); });
    std::ranges::stable_sort(lock.packages, {}, &LockedPackage::ecosystem);
    Lock both = old;
    both.packages.insert(both.packages.end(), lock.packages.begin(), lock.packages.end());
    require_known(upgrade.names, both);
    return lock;
}

}  // namespace fatwood
