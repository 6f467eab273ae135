#pragma once

#include "base/digest.hpp"
#include "source/distribution.hpp"
#include "source/source.hpp"

// A package that does not come from an index carries the detail "kind": "url", "git", "path" or "project".
namespace fatwood::pypi {

struct Request {
    std::string python_version;  // as exact as it is known
    fs::path python;             // an interpreter of that version on this machine, for the metadata of sdists
    std::vector<SuppliedDistribution> supplied;
};

// What the manifest asks of PyPI, as the lock records it.
std::map<std::string, Strings> requests_of(const Manifest& manifest);

LockedPackages solve(const SourceContext& context, const Pins& pins, const Request& request);

// Whether local files that the lock's choices rest on may have changed.
bool is_in_doubt(const SourceContext& context, const Lock& lock);

std::vector<StagedPackage> stage(const SourceContext& context, const StageRequest& request);

// Changes when the package's content does. Local code has none until it is staged from its files as they are now.
std::optional<Digest> fingerprint(const SourceContext& context, const Lock& lock, const LockedPackage& package);

// Warns of the private files that local code was staged without.
void report_left_out(const SourceContext& context, const Lock& lock);

// Whether it comes from a folder or archive of this machine.
bool is_local(const LockedPackage& package);

// Whether this is `[python] project`, whose layer belongs among the overlays.
bool is_own_code(const LockedPackage& package);

// Where its modules are staged. An interpreter looks for site-packages beside its real self, where no overlay shows.
std::string own_code_folder(const std::string& python_version);

// "python-dateutil" for "Python_DateUtil".
std::string normal_name(std::string_view name);

}  // namespace fatwood::pypi
