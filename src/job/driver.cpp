#include "job/driver.hpp"

#include "build/layer_cache.hpp"

namespace fatwood {

Assembled set_up_driver(Workspace& workspace, Release& release, const Store& store, Role role, const StringMap& secrets,
                        ScriptWatch& scripts) {
    release.require_layers_here();
    CachedLayers layers(LayerCache(workspace.cache()), [&] { release.gather(); });
    SetUp context{store, layers, workspace.reporter(), role, secrets};
    context.on_script = [&](const ScriptRun& run) { scripts.on_driver(run); };
    try {
        return set_up(release.environment, context);
    } catch (const Error& error) {
        throw scripts.named(error);
    }
}

}  // namespace fatwood
