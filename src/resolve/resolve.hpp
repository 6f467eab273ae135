#pragma once

#include "source/source.hpp"

namespace fatwood {

// Which pins to let go of.
struct Upgrade {
    bool everything = false;
    Strings names;

    bool is_wanted() const { return everything || !names.empty(); }
};

// What the manifest and the target ask for that `lock` does not record; empty where it is current. Starts no program.
Strings outdated_parts(const SourceContext& context, const Lock& lock);

// Whether a lock with no outdated parts must be solved again all the same, to learn if it is current. Starts no
// program.
bool is_in_doubt(const SourceContext& context, const Lock& lock);

// Solves each ecosystem that is outdated or in doubt, as near to `old` as it can, and keeps the others.
Lock resolve(const SourceContext& context, const Lock& old, const Upgrade& upgrade);

}  // namespace fatwood
