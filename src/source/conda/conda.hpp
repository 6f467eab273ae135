#pragma once

#include "source/distribution.hpp"
#include "source/source.hpp"

// Packages carry details "build", "build_number" and "subdir".
namespace fatwood::conda {

struct Request {
    Strings channels;
    Strings specs;
    Strings constraints;  // hold for whatever the specs bring in, and bring in nothing themselves
};

LockedPackages solve(const SourceContext& context, const Pins& pins, const Request& request);

// Whether a channel that is a folder holds other bytes under a locked name.
bool is_in_doubt(const SourceContext& context, const Lock& lock);

std::vector<StagedPackage> stage(const SourceContext& context, const StageRequest& request);

// An interpreter of the lock's Python version that runs on this machine. It is kept in the cache.
fs::path host_python(const SourceContext& context, const Lock& lock);

// The core metadata of each Python distribution that the lock's conda packages install.
std::vector<SuppliedDistribution> python_distributions(const SourceContext& context, const Lock& lock);

// The named packages and all that they depend on.
LockedPackages needed_by(const LockedPackages& packages, Strings names);

// "numpy" for "conda-forge::NumPy >=2".
std::string name_in(std::string_view spec);

}  // namespace fatwood::conda
