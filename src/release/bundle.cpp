#include "release/bundle.hpp"

#include "base/embedded.hpp"
#include "build/layer_cache.hpp"
#include "machine/system.hpp"

namespace fatwood {

std::string layer_name(const Digest& layer) {
    return layer_path("layers", layer);
}

std::string description_name(const Digest& environment) {
    return fmt::format("environments/{}.json", environment.hex());
}

NamedFile program_file(const fs::path& cache, const std::string& name) {
    return {
        fmt::format("programs/{}/{}", Digest::of(embedded_file(name)).hex().substr(0, 16), fs::path(name).filename()),
        embedded_path(cache, name)};
}

void require_own_cpu(const std::string& arch) {
    const std::string own = own_arch();
    if (arch == own) return;
    throw Error("the program that nodes run would be for this machine's CPU, {}, and the target is {}", own, arch)
        .with_code("wrong-architecture")
        .with_hint(fmt::format("run this on an {} machine", arch));
}

Bundle bundle_of(Release& release, const fs::path& cache, Plugin plugin) {
    const Environment& environment = release.environment;
    if (!environment.arch.empty()) require_own_cpu(environment.arch);
    release.require_layers_here();
    const LayerCache built(cache);
    Bundle bundle{.programs = {program_file(cache, "fatwood-node")},
                  .description = {description_name(environment.id()), built.description_of(environment)}};
    if (plugin == Plugin::with) {
        for (const char* name : {"fatwood-plugin.jar", "driver/sitecustomize.py"})
            bundle.programs.push_back(program_file(cache, name));
    }
    std::set<Digest> ids;
    for (const LayerRef& layer : environment.all_layers()) ids.insert(layer.id);
    for (const Digest& id : ids)
        bundle.layers.push_back({layer_name(id), layer_path(built.layers(), id), built.is_private(id)});
    bundle.description.is_private = std::ranges::any_of(bundle.layers, &NamedFile::is_private);
    return bundle;
}

std::string Pushed::summary() const {
    if (new_layers == 0) return fmt::format("no layer to {}, which had all {}", root, layers);
    return fmt::format("{} of {} ({}) to {}", new_layers, counted(layers, "layer"), human_bytes(new_layer_bytes), root);
}

Pushed push(const Bundle& bundle, Destination& destination, const fs::path& cache) {
    Batches batches{bundle.layers, {bundle.description}};
    batches[0].insert(batches[0].end(), bundle.programs.begin(), bundle.programs.end());
    const TempDir scratch(cache / "tmp");
    if (!bundle.entry_name.empty()) {
        write_file(scratch.path() / "entry", bundle.entry_text);
        batches.push_back({{bundle.entry_name, scratch.path() / "entry"}});
    }
    const Transfer transfer = destination.put(batches);
    Pushed pushed{.root = transfer.root, .new_files = transfer.copied, .layers = bundle.layers.size()};
    for (const std::vector<NamedFile>& batch : batches) {
        for (const NamedFile& file : batch) {
            if (!contains(transfer.copied, file.name)) continue;
            const uint64_t size = fs::file_size(file.source);
            pushed.new_bytes += size;
            if (!file.name.starts_with("layers/")) continue;
            ++pushed.new_layers;
            pushed.new_layer_bytes += size;
        }
    }
    return pushed;
}

}  // namespace fatwood
