#pragma once

#include "base/url.hpp"
#include "project/lock.hpp"
#include "project/manifest.hpp"

namespace fatwood::pypi {

// One entry of `[python] packages`: PEP 508, or a bare URL or path. Only as much is parsed as we need; uv judges it.
struct Requirement {
    std::string name;      // normalised; empty for a bare URL or path
    std::string extras;    // "[sql]"
    std::string versions;  // ">=2"
    std::string location;  // a URL or a path
    std::string marker;

    static Requirement parse(std::string_view text);

    bool is_local() const;
    fs::path local_path(const fs::path& base) const;
    // As a line of a requirements file that may lie anywhere.
    std::string line(const fs::path& base) const;
};

// The manifest's packages, with the locations that [python.sources] gives them.
std::vector<Requirement> requirements_of(const Manifest& manifest);

// The URL of a package that is from no index, with the credentials that an address among `given` has for it.
std::string location_of(const Manifest& manifest, const LockedPackage& package, const Strings& given);

}  // namespace fatwood::pypi
