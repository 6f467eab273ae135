#include "wire/probe.hpp"

#include <algorithm>
#include <array>

namespace fatwood {

std::string_view name_of(CheckKind kind) {
    return k_check_kinds.at(static_cast<size_t>(kind));
}

std::string_view name_of(CheckState state) {
    return k_check_states.at(static_cast<size_t>(state));
}

const Check* NodeReport::find(CheckKind kind, std::string_view name) const {
    const auto found = std::ranges::find_if(
        checks, [&](const Check& check) { return check.kind == kind && (name.empty() || check.name == name); });
    return found == checks.end() ? nullptr : &*found;
}

}  // namespace fatwood
