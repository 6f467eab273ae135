#pragma once

#include "setup/set_up.hpp"

namespace fatwood {

// What the scripts of one role are given. They are given nothing else of the user's, so that what they make cannot
// outlive something that it was made from.
struct ScriptInputs {
    Digest key;  // of all that they are given; it does not give the secrets away
    std::vector<LayerRef> overlays;
    std::vector<LayerRef> other_overlays;
    Strings other_secrets;
};

ScriptInputs inputs_of_scripts(const Environment& environment, const SetUp& context);

// Tells a process that starts inside the environment what the next function gave, as activation changes the variables.
inline constexpr const char* k_inherited_variable = "FATWOOD_INHERITED";

// A digest of those of this process's variables that a script or [env] names.
std::string inherited_by_scripts(const Environment& environment);

}  // namespace fatwood
