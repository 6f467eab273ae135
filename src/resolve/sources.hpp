#pragma once

#include "source/source.hpp"

namespace fatwood {

// All that one ecosystem's solve depends on, as the lock records it. With no requests, there is nothing to solve.
struct Inputs {
    std::map<std::string, Strings> requests;  // each key starts with the ecosystem's `table` and a dot
    StringMap target;
};

// How one ecosystem takes part in a lock.
struct Source {
    Ecosystem ecosystem;
    std::string table;  // its table in the manifest
    // Must be quick and start no program: every command asks.
    Inputs (*inputs)(const SourceContext& context);
    // `lock` holds what the ecosystems before it have chosen.
    LockedPackages (*solve)(const SourceContext& context, const Pins& pins, const Lock& lock);
    // One for each of the request's packages, in order.
    std::vector<StagedPackage> (*stage)(const SourceContext& context, const StageRequest& request);
    // Optional, and quick too: whether files that the choices rest on may have changed, so that only solving can tell.
    bool (*is_in_doubt)(const SourceContext& context, const Lock& lock) = nullptr;
    // Optional, and quick too: what the lock counts on that is no longer so, where `inputs` cannot tell.
    Strings (*lapses)(const SourceContext& context, const Lock& lock) = nullptr;
};

// In the order of solving.
const std::vector<Source>& sources();

}  // namespace fatwood
