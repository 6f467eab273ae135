#include "build/environment_build.hpp"

#include "build/apt_layers.hpp"
#include "build/clashes.hpp"
#include "build/exposed_libraries.hpp"
#include "build/files/own_files.hpp"
#include "build/package_layers.hpp"
#include "build/python_wiring.hpp"
#include "build/script_sources.hpp"
#include "source/maven/maven.hpp"
#include "source/pypi/pypi.hpp"

namespace fatwood {
namespace {

// Each package's script runs after those of its dependencies.
std::vector<PostLink> post_links_in_order(const std::vector<PackageLayer>& layers) {
    std::map<std::string, const PackageLayer*> unvisited;
    for (const PackageLayer& layer : layers) unvisited[layer.package.key()] = &layer;
    std::vector<PostLink> scripts;
    const std::function<void(const std::string&)> visit = [&](const std::string& key) {
        const auto node = unvisited.extract(key);
        if (node.empty()) return;
        const LockedPackage& package = node.mapped()->package;
        for (const std::string& dependency : package.dependencies) visit(dependency);
        if (node.mapped()->built.has_post_link) {
            scripts.push_back({package.name, package.version, value_or(package.details, "build_number", "0")});
        }
    };
    for (const PackageLayer& layer : layers) visit(layer.package.key());
    return scripts;
}

bool is_own_code(const LockedPackage& package) {
    return (package.ecosystem == Ecosystem::pypi && pypi::is_own_code(package)) ||
           (package.ecosystem == Ecosystem::maven && maven::is_local(package));
}

Environment describe(const SourceContext& context, const std::vector<PackageLayer>& layers) {
    Environment environment{.post_links = post_links_in_order(layers), .variables = context.manifest.variables};
    for (const PackageLayer& layer : layers) {
        (is_own_code(layer.package) ? environment.overlays : environment.layers).push_back(layer.built.layer);
        if (layer.package.ecosystem == Ecosystem::maven) {
            environment.jars.push_back(maven::path_in_environment(layer.package));
            if (maven::holds_python(context, layer.package)) environment.python_path.push_back(environment.jars.back());
        } else {
            environment.arch = context.target.arch;
        }
    }

    return environment;
}

}  // namespace

BuiltEnvironment build_environment(const SourceContext& context, const Lock& lock) {
    const LayerCache cache(context.cache);
    std::vector<InitScript> scripts = read_init_scripts(context.manifest);
    const File kept = cache.keep_layers();
    const std::vector<PackageLayer> layers = build_package_layers(context, lock, cache);

    BuiltEnvironment built{describe(context, layers)};
    add_python(built.environment, context, lock, cache);
    activate_apt_layers(built.environment, cache);
    built.environment.init_scripts = std::move(scripts);
    for (const SecretSpec& secret : context.manifest.secrets) built.environment.secret_names.push_back(secret.name);
    built.new_packages = add_own_files(built.environment, context, cache);
    expose_libraries(built.environment, context, lock, cache);
    for (const PackageLayer& layer : layers) {
        if (layer.is_new) built.new_packages.push_back(layer.package.key());
    }
    // The marker spares an edit of one's own code, or of [env], from going through every path again.
    const fs::path checked = cache.stamps() / ("plan-" + Environment{.layers = built.environment.layers}.id().hex());
    if (!fs::exists(checked)) {
        check_clashes(built.environment.layers, cache, context.reporter);
        replace_file(checked, "", Durability::survives_kill);
    }
    built.lease = cache.save_and_lease(built.environment);
    return built;
}

}  // namespace fatwood
