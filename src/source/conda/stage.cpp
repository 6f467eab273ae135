#include <algorithm>

#include "base/files.hpp"
#include "os/parallel.hpp"
#include "source/conda/conda.hpp"
#include "source/conda/fetch.hpp"
#include "source/conda/package.hpp"

namespace fatwood::conda {
namespace {

bool is_distribution_metadata(const fs::path& path) {
    const bool is_folder = path.filename() == "METADATA" || path.filename() == "PKG-INFO";
    const fs::path entry = is_folder ? path.parent_path() : path;
    return entry.parent_path().filename() == "site-packages" &&
           (entry.extension() == ".dist-info" || entry.extension() == ".egg-info");
}

}  // namespace

std::vector<StagedPackage> stage(const SourceContext& context, const StageRequest& request) {
    const std::vector<fs::path> folders = fetch(context, request.packages);
    std::vector<StagedPackage> staged(folders.size());
    parallel_for(folders.size(), [&](size_t i) {
        try {
            staged[i].files = files_of(folders[i], request.lock.python);
        } catch (Error& error) {
            error.at(request.packages[i].file);
            throw;
        }
    });
    return staged;
}

// Channels do not say which names a package has on PyPI ("pytorch" is "torch"), so its files have to.
std::vector<SuppliedDistribution> python_distributions(const SourceContext& context, const Lock& lock) {
    StageRequest request{.lock = lock, .packages = lock.of(Ecosystem::conda)};
    std::erase_if(request.packages, [](const LockedPackage& package) {
        return !package.is_shipped() || !contains(package.dependencies, "conda:python");
    });
    const std::vector<StagedPackage> staged = stage(context, request);
    std::vector<SuppliedDistribution> distributions;
    for (size_t i = 0; i < staged.size(); ++i) {
        for (const LayerInput& file : staged[i].files) {
            if (file.source.empty() || !is_distribution_metadata(file.path)) continue;
            distributions.push_back({request.packages[i].key(), read_file(file.source)});
        }
    }
    return distributions;
}

}  // namespace fatwood::conda
