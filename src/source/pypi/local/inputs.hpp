#pragma once

#include "source/grounds.hpp"

// The files of this machine from which a solve learns what is required.
namespace fatwood::pypi {

// The project, and the folders that the manifest lists as packages.
std::vector<fs::path> local_folders(const Manifest& manifest);

// Whether choosing `packages` takes files that the lock's requests do not stand for.
bool rests_on_local_files(const Manifest& manifest, const LockedPackages& packages);

Grounds grounds_of(const SourceContext& context, const LockedPackages& packages);

// The addresses that the manifest and the local packages write, with the credentials that the lock leaves out.
Strings given_addresses(const Manifest& manifest, const LockedPackages& packages, const FileStates& grounds);
Strings given_addresses(const SourceContext& context, const Lock& lock);

}  // namespace fatwood::pypi
