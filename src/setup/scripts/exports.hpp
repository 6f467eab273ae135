#pragma once

#include "wire/environment.hpp"

namespace fatwood {

// What a script wrote to $FATWOOD_ENV: lines of NAME=value, or NAME<<END up to a line END. Values are taken literally.
// Errors name a line and never quote it, as it may hold a secret.
std::vector<Variable> parse_exports(std::string_view text);

// An exported value as an [env] value, to be kept for later jobs. The prefix and the list that it extends become
// references, to follow each job. So do the secrets, to stay off the disk: a job with other values runs the script
// again. `variables` are those that the script was given.
Variable as_setting(const Variable& exported, const StringMap& variables, const Strings& secret_names);

}  // namespace fatwood
