#include "platform/bundle.hpp"

#include "base/embedded.hpp"
#include "build/layer_cache.hpp"
#include "project/machine.hpp"

namespace fatwood {

std::string layer_name(const Digest& layer) {
    return layer_path("layers", layer);
}

std::string description_name(const Digest& environment) {
    return fmt::format("environments/{}.json", environment.hex());
}

BundleFile program_file(const fs::path& cache, const std::string& name) {
    return {
        fmt::format("programs/{}/{}", Digest::of(embedded_file(name)).hex().substr(0, 16), fs::path(name).filename()),
        embedded_path(cache, name)};
}

std::vector<BundleFile> Bundle::files() const {
    std::vector<BundleFile> all = layers;
    all.insert(all.end(), {node, plugin, description});
    return all;
}

void require_own_cpu(const std::string& arch) {
    const std::string own = this_machine().arch;
    if (arch == own) return;
    throw Error("the program that nodes run would be for this machine's CPU, {}, and the target is {}", own, arch)
        .with_code("wrong-architecture")
        .with_hint(fmt::format("run this on an {} machine", arch));
}

Bundle bundle_of(const fs::path& cache, const Environment& environment) {
    const LayerCache built(cache);
    Bundle bundle{.node = program_file(cache, "fatwood-node"),
                  .plugin = program_file(cache, "fatwood-plugin.jar"),
                  .description = {description_name(environment.id()), built.description_of(environment)}};
    std::set<Digest> ids;
    for (const auto* layers : {&environment.layers, &environment.overlays}) {
        for (const LayerRef& layer : *layers) ids.insert(layer.id);
    }
    for (const Digest& id : ids)
        bundle.layers.push_back({layer_name(id), layer_path(built.layers(), id), built.is_private(id)});
    bundle.description.is_private = std::ranges::any_of(bundle.layers, &BundleFile::is_private);
    return bundle;
}

}  // namespace fatwood
