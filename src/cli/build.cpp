#include "build/environment_build.hpp"
#include "cli/command.hpp"
#include "workspace/locking.hpp"

namespace fatwood {
namespace {

int build(Invocation& call) {
    call.workspace.require_manifest();
    const BuiltEnvironment built = build_environment(call.workspace.sources(), ensure_lock(call.workspace));
    const Environment& environment = built.environment;
    const LayerCache cache(call.workspace.cache());

    Json layers = Json::array();
    uint64_t total = 0;
    for (const LayerRef& layer : environment.all_layers()) {
        const uint64_t packed = fs::file_size(layer_path(cache.layers(), layer.id));
        total += packed;
        layers.push(Json::object({{"package", layer.package},
                                  {"version", layer.version},
                                  {"id", layer.id.hex()},
                                  {"size", layer.size},
                                  {"packed_size", packed},
                                  {"built", contains(built.new_packages, layer.package)}}));
    }
    if (call.wants_json()) {
        call.console.print_json(Json::object({{"environment", environment.id().hex()},
                                              {"target", call.workspace.target().name},
                                              {"description", cache.description_of(environment).native()},
                                              {"layers", layers}}));
    } else {
        call.console.print(fmt::format("environment {} for {}: {} ({}), {} built now",
                                       environment.id().hex().substr(0, 12), call.workspace.target().name,
                                       counted(layers.items().size(), "layer"), human_bytes(total),
                                       built.new_packages.size()));
    }
    return 0;
}

const Registration k_build({.name = "build",
                            .summary = "Make the layers that the cache lacks",
                            .examples = "fatwood build\nfatwood --locked --offline build",
                            .run = build});

}  // namespace
}  // namespace fatwood
