#include "resolve/resolve.hpp"

#include <algorithm>

#include "resolve/python.hpp"
#include "resolve/sources.hpp"
#include "source/grounds.hpp"
#include "source/pypi/pypi.hpp"

namespace fatwood {
namespace {

Inputs inputs_of(const Source& source, const SourceContext& context) {
    Inputs inputs = source.inputs(context);
    std::erase_if(inputs.requests, [](const auto& request) { return request.second.empty(); });
    if (inputs.requests.empty()) inputs.target.clear();
    return inputs;
}

Strings differences(const Source& source, const SourceContext& context, const Inputs& inputs, const Lock& lock) {
    Strings found;
    std::map<std::string, std::pair<Strings, Strings>> lists;
    for (const auto& [key, values] : inputs.requests) lists[key].first = values;
    for (const auto& [key, values] : lock.requests) {
        if (key.starts_with(source.table + ".")) lists[key].second = values;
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
    if (found.empty() && source.lapses != nullptr) return source.lapses(context, lock);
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
    for (const Source& source : sources()) {
        for (std::string& part : differences(source, context, inputs_of(source, context), lock)) {
            if (!contains(parts, part)) parts.push_back(std::move(part));
        }
    }
    return parts;
}

bool is_in_doubt(const SourceContext& context, const Lock& lock) {
    return std::ranges::any_of(sources(), [&](const Source& source) {
        return source.is_in_doubt != nullptr && source.is_in_doubt(context, lock);
    });
}

Lock resolve(const SourceContext& context, const Lock& old, const Upgrade& upgrade) {
    Lock lock;
    for (const Source& source : sources()) {
        const Inputs inputs = inputs_of(source, context);
        LockedPackages packages = old.of(source.ecosystem);
        const Pins pins = pins_among(packages, upgrade);
        const bool ground_moved =
            source.ecosystem == Ecosystem::pypi && lock.of(Ecosystem::conda) != old.of(Ecosystem::conda);
        if (inputs.requests.empty()) {
            packages.clear();
        } else if (ground_moved || pins.size() != packages.size() ||
                   !differences(source, context, inputs, old).empty()) {
            context.reporter.status(fmt::format("Resolving [{}] for {}", source.table, context.target.name));
            packages = source.solve(context, pins, lock);
        } else if (source.is_in_doubt != nullptr && source.is_in_doubt(context, old)) {
            context.reporter.status(fmt::format("Checking [{}] against what may have changed", source.table));
            LockedPackages again = source.solve(context, pins, lock);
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
