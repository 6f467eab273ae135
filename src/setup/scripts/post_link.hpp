#pragma once

#include "base/error.hpp"
#include "base/reporter.hpp"
#include "wire/environment.hpp"

namespace fatwood {

// Runs conda packages' post-link scripts in order, activated. One that fails is an Error.
void run_post_links(const std::vector<PostLink>& scripts, const fs::path& prefix, Reporter& reporter);

}  // namespace fatwood
