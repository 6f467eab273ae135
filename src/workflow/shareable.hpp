#pragma once

#include "base/error.hpp"
#include "base/reporter.hpp"
#include "wire/environment.hpp"

// Publications and exports are for others to read, so no credential goes into one.
namespace fatwood {

// Names each setting that it leaves out, with what to do `instead`.
StringMap shareable_settings(StringMap settings, std::string_view instead, Reporter& reporter);

// A variable cannot be left out as a setting can: it is part of the environment, and a job could not add it again.
void require_shareable(const std::vector<Variable>& variables, std::string_view instead);

// Says which of [files] keep other users from reading the copy.
void name_private_files(const fs::path& cache, const Environment& environment, Reporter& reporter);

inline constexpr std::string_view k_give_with_each_job = "give it with each job, or in the cluster's own settings";
inline constexpr std::string_view k_declare_as_secret = "move it to [secrets], which holds only where to read it from";

}  // namespace fatwood
