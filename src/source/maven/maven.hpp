#pragma once

#include "source/source.hpp"

// A locked package is one of:
//   a jar from a repository   name "group:artifact[:classifier]", with a file and a SHA-256
//   a jar on the cluster      `supplied` is its version there
//   a BOM or other bare POM   no file
//   a local jar               name and source are its path; no SHA-256
// Details: "order" (among the typed ones), "python" (it holds Python modules), "spark" (the Spark that its POM names),
// "relocated-from", "typed" and "wanted-by <name>" (the version asked for, where it is not the one chosen).
namespace fatwood::maven {

// Everything in the manifest that `solve` depends on, for Lock::requests. Reads no jar and starts nothing.
std::map<std::string, Strings> requests(const Manifest& manifest);

// Ranges, and the dated snapshots of servers, keep the versions in `pins`. Leaves every jar chosen in the cache.
LockedPackages solve(const SourceContext& context, const Pins& pins);

// Whether a locked package may have been built again under the same version.
bool is_in_doubt(const SourceContext& context, const Lock& lock);

// Each package's one file, at `path_in_environment`. Starts the resolver only for jars that the cache lacks.
std::vector<StagedPackage> stage(const SourceContext& context, const StageRequest& request);

// The packages that have a jar to ship: local jars, then typed packages in the order typed, then the rest, nearest
// first.
LockedPackages class_path(const Lock& lock);

// Where the jar of each package lies on this machine, fetching those that the cache lacks.
std::vector<fs::path> jar_paths(const SourceContext& context, const LockedPackages& packages);

// The published versions of "group:artifact", lowest first.
Strings versions(const SourceContext& context, const std::string& name);

// "jars/<file>"
std::string path_in_environment(const LockedPackage& package);
bool is_local(const LockedPackage& package);
// Whether the jar belongs on Python's path as well.
bool holds_python(const SourceContext& context, const LockedPackage& package);

// The version or range that `parent` asks for; with no parent, that the user typed.
std::string version_wanted(const LockedPackage& package, const LockedPackage* parent);

}  // namespace fatwood::maven
