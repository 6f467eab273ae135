#pragma once

#include "base/json.hpp"
#include "source/source.hpp"

// People build again under one version: into a folder, or as a snapshot with no date.
namespace fatwood::maven {

// Such a one follows the newest build, as local code does.
bool is_snapshot_in_a_folder(const Manifest& manifest, const LockedPackage& package);

// Records for `is_in_doubt` what the folders among the helper's `repositories` hold of the packages just chosen.
void remember_builds(const SourceContext& context, const LockedPackages& packages, const Json& repositories);

}  // namespace fatwood::maven
