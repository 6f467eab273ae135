#pragma once

#include "base/digest.hpp"
#include "base/json.hpp"
#include "source/pypi/local/folder.hpp"

namespace fatwood::pypi {

// The project, or a package from a local folder or archive. The lock does not hash it, so the cache keeps a record of
// its last build: all that it was made from, and what was left out.
class LocalPackage {
public:
    LocalPackage(const SourceContext& context, const Lock& lock, const LockedPackage& package);

    // Nothing unless it has been built from the files as they are now.
    std::optional<Digest> fingerprint() const;
    // Names what its last build left out.
    void report_left_out() const;

    // Runs the build backend on a folder or archive.
    using Install = std::function<LocalBuild(const fs::path&)>;
    std::vector<LayerInput> build(const Install& install) const;

private:
    Json record() const;
    std::string state_of_inputs(const LocalTree& tree) const;

    const SourceContext& m_context;
    const LockedPackage& m_package;
    std::string m_python_version;
    fs::path m_path;
    fs::path m_record;
};

}  // namespace fatwood::pypi
