#include "build/python_wiring.hpp"

#include <algorithm>

#include "base/embedded.hpp"
#include "layer/writer.hpp"
#include "source/pypi/pypi.hpp"
#include "wire/names.hpp"

namespace fatwood {
namespace {

constexpr const char* k_layer_name = "fatwood:nodes-python";

LayerRef site_hook_layer(const std::string& version, const LayerCache& cache) {
    const std::string hook(embedded_file("python/site_hook.py"));
    const std::string forwarder = fmt::format("#!/bin/sh\nexec \"${{{}:?}}\" \"$@\"\n", k_nodes_python_variable);
    const Digest key = digest_of_fields({k_layer_name, version, hook, forwarder});
    std::optional<BuiltLayer> built = cache.find(key);
    if (!built) {
        LayerRecipe recipe{k_layer_name, {{.path = site_hook_folder(version) + "/sitecustomize.py", .content = hook}}};
        for (const std::string& suffix : Strings{"", "3", version}) {
            recipe.files.push_back(
                {.path = "bin/python" + suffix, .kind = EntryKind::executable, .content = forwarder});
        }
        Reporter silent;
        const WrittenLayer written = write_layers({recipe}, cache.layers(), silent).at(0);
        built = BuiltLayer{{.id = written.id, .size = written.index.content_size()}};
        cache.remember(key, *built);
    }
    return {built->layer.id, k_layer_name, version, built->layer.size};
}

}  // namespace

void add_python(Environment& environment, const SourceContext& context, const Lock& lock, const LayerCache& cache) {
    if (lock.python.empty()) return;
    const std::string version = version_prefix(lock.python, 2);
    if (std::ranges::any_of(lock.of(Ecosystem::pypi), pypi::is_own_code)) {
        environment.python_path.insert(environment.python_path.begin(), pypi::own_code_folder(version));
    }
    const std::string interpreter = context.manifest.python ? context.manifest.python->interpreter : "managed";
    if (interpreter == "managed") {
        environment.python = "bin/python" + version;
        return;
    }
    environment.python = interpreter == "cluster" ? "python3" : interpreter;
    environment.python_path.push_back(site_hook_folder(version));
    environment.layers.push_back(site_hook_layer(version, cache));
}

}  // namespace fatwood
