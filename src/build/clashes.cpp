#include "build/clashes.hpp"

#include "layer/plan.hpp"
#include "os/parallel.hpp"

namespace fatwood {

void check_clashes(const std::vector<LayerRef>& layers, const LayerCache& cache, Reporter& reporter) {
    std::vector<LayerIndex> indexes(layers.size());
    parallel_for(layers.size(), [&](size_t i) { indexes[i] = cache.read_index(layers[i].id); });
    Strings names;
    for (const LayerRef& layer : layers) names.push_back(layer.package);

    std::map<std::pair<size_t, size_t>, Strings> by_pair;
    for (const Clash& clash : plan_tree(indexes, names).clashes) {
        // Bytecode differs only where its source does, which is reported.
        if (!clash.path.ends_with(".pyc")) by_pair[{clash.loser, clash.winner}].push_back(clash.path);
    }
    for (const auto& [pair, paths] : by_pair) {
        const std::string& loser = names[pair.first];
        const std::string& winner = names[pair.second];
        if (layers[pair.first].kind() == LayerKind::conda && layers[pair.second].kind() == LayerKind::pypi) {
            throw Error("{} and {} both have {}", loser, winner, some_of(paths, 3))
                .with_hint("take both from [conda], or both from [python]");
        }
        reporter.warning(
            fmt::format("{} and {} both have {}; using those of {}", loser, winner, some_of(paths, 3), winner));
    }
}

}  // namespace fatwood
