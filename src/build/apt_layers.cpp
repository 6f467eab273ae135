#include "build/apt_layers.hpp"

#include "source/apt/apt.hpp"

namespace fatwood {

void activate_apt_layers(Environment& environment, const LayerCache& cache) {
    Strings paths;
    for (const LayerRef& layer : environment.layers) {
        if (layer.kind() != LayerKind::apt) continue;
        for (Entry& entry : cache.read_index(layer.id).entries) paths.push_back(std::move(entry.path));
    }
    if (paths.empty()) return;
    const std::vector<Variable> variables = apt::variables(paths);
    environment.variables.insert(environment.variables.begin(), variables.begin(), variables.end());
    std::ranges::move(apt::libraries(paths), std::back_inserter(environment.libraries));
}

}  // namespace fatwood
