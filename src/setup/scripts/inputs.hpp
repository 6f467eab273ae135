#pragma once

#include "setup/set_up.hpp"

namespace fatwood {

// What the scripts of one role are given. They are given nothing else of the user's, so that what they make cannot
// outlive something that it was made from.
struct ScriptInputs {
    Digest key;  // of all that they are given; it does not give the secrets away
    std::vector<LayerRef> overlays;
    std::vector<LayerRef> other_overlays;
    StringMap other_secrets;
    std::string inherited;  // a digest of those of this process's variables that they may read
};

// Tells a process that starts inside the environment of `inherited`, as activation changes the variables.
inline constexpr const char* k_inherited_variable = "FATWOOD_INHERITED";

// Those that a script of any role reads.
std::vector<LayerRef> overlays_read(const std::vector<InitScript>& scripts, std::vector<LayerRef> overlays);

// The variables that the text files below `folder` refer to, as $NAME or as a quoted name beside "env".
Strings variables_named_in(const fs::path& folder);

// `named_in_files` are those of `overlays_read`.
ScriptInputs inputs_of_scripts(const Environment& environment, const Strings& named_in_files, const SetUp& context);

}  // namespace fatwood
