#include "check/steps/check_native.hpp"

#include "build/environment_build.hpp"
#include "check/native/native.hpp"
#include "check/steps/verdict_cache.hpp"
#include "machine/target_file.hpp"
#include "os/parallel.hpp"
#include "os/process.hpp"
#include "setup/set_up.hpp"
#include "source/maven/maven.hpp"

namespace fatwood {
namespace {

using native::Origin;

struct JarFile {
    std::string name;
    fs::path path;
};

std::vector<JarFile> jars_of(Workspace& workspace, const Lock& lock, const CheckedJob& job) {
    std::vector<JarFile> jars;
    for (const fs::path& path : job.jars) jars.push_back({path.filename(), path});
    const LockedPackages packages = maven::class_path(lock);
    const std::vector<fs::path> paths = maven::jar_paths(workspace.sources(), packages);
    for (size_t i = 0; i < packages.size(); ++i) {
        jars.push_back({maven::is_local(packages[i]) ? paths[i].filename().string() : packages[i].name, paths[i]});
    }
    return jars;
}

// Libraries that were seen describe the target only while no override says that its system is another.
native::LibraryLookup node_libraries(const Target& target) {
    const auto is_target = [&](const std::string& arch, const std::string& os, const std::string& glibc) {
        return arch == target.arch && os == target.os && glibc == target.glibc;
    };
    if (target.origin == TargetOrigin::this_machine && is_target(own_arch(), own_os(), own_glibc())) {
        return [folders = library_folders(variable("LD_LIBRARY_PATH"))](const std::string& name) {
            const auto library = find_library(folders, name);
            return library ? std::optional(library->versions) : std::nullopt;
        };
    }
    if (target.origin != TargetOrigin::captured) return nullptr;
    const TargetFile file(target.file);
    StringMap facts = file.facts();
    if (!is_target(facts["arch"], facts["os"], facts["glibc"])) return nullptr;
    return [libraries = file.libraries()](const std::string& name) {
        return libraries.contains(name) ? std::optional(libraries.at(name)) : std::nullopt;
    };
}

void add_library_path(const std::vector<Variable>& variables, native::NativeInput& input) {
    for (const auto& [name, value] : variables) {
        if (name != "LD_LIBRARY_PATH") continue;
        for (std::string entry : split(value, ':')) {
            for (const char* prefix : {"${FATWOOD_PREFIX}", "$FATWOOD_PREFIX", "${CONDA_PREFIX}", "$CONDA_PREFIX"}) {
                entry = replace_all(entry, prefix, "@");
            }
            if (entry.starts_with("@/")) {
                input.library_path.push_back(entry.substr(2));
            } else if (entry.starts_with('/') || (entry.starts_with('$') && !contains(entry, name))) {
                input.has_unseen_libraries = true;
            }
        }
    }
}

std::vector<LayerRef> layers_outside_jars(const Environment& environment) {
    std::vector<LayerRef> layers = environment.all_layers();
    std::erase_if(layers, [](const LayerRef& layer) { return layer.kind() == LayerKind::maven; });
    return layers;
}

native::Package package_for(const LayerRef& layer, const Lock& lock) {
    const auto locked = std::ranges::find(lock.packages, layer.package, &LockedPackage::key);
    if (locked == lock.packages.end()) return {.name = layer.package, .origin = Origin::own_files, .requested = true};
    const Origin origin = locked->ecosystem == Ecosystem::conda  ? Origin::conda
                          : locked->ecosystem == Ecosystem::pypi ? Origin::pypi
                                                                 : Origin::apt;
    return {.name = locked->name, .origin = origin, .requested = locked->requested};
}

std::vector<native::Package> read_layers(Workspace& workspace, const Lock& lock, const Environment& environment) {
    const std::vector<LayerRef> layers = layers_outside_jars(environment);
    if (layers.empty()) return {};
    const LayerCache cache(workspace.cache());
    CachedLayers source(cache, [&] { build_environment(workspace.sources(), lock); });
    const Store store = Store::choose({}, workspace.reporter());
    const Assembled assembled = assemble_files(environment, {store, source, workspace.reporter()});
    std::vector<native::Package> packages(layers.size());
    parallel_for(layers.size(), [&](size_t i) {
        packages[i] = package_for(layers[i], lock);
        native::read_files(packages[i], assembled.prefix, cache.read_index(layers[i].id).entries);
    });
    return packages;
}

std::vector<native::Package> read_jars(const std::vector<JarFile>& jars) {
    std::vector<native::Package> packages(jars.size());
    parallel_for(jars.size(), [&](size_t i) {
        packages[i] = {.name = jars[i].name, .origin = Origin::jar};
        native::read_jar(packages[i], jars[i].path);
    });
    return packages;
}

Findings check_bytes(Workspace& workspace, const Lock& lock, const Environment& environment,
                     const std::vector<JarFile>& jars) {
    const Manifest& manifest = workspace.manifest();
    native::NativeInput input{.target = workspace.target(),
                              .packages = read_layers(workspace, lock, environment),
                              .node_libraries = node_libraries(workspace.target()),
                              .exposed_libraries = environment.libraries,
                              .has_unseen_libraries = !manifest.init_scripts.empty() ||
                                                      manifest.spark.contains("spark.executor.extraLibraryPath"),
                              .expected = manifest.expect.commands};
    std::ranges::copy(manifest.expect.libraries, std::back_inserter(input.expected));
    std::ranges::move(read_jars(jars), std::back_inserter(input.packages));
    add_library_path(manifest.variables, input);
    return native::check_native(input);
}

VerdictKey key_of(Workspace& workspace, const Lock& lock, Environment environment, const std::vector<JarFile>& jars) {
    const Manifest& manifest = workspace.manifest();
    VerdictKey key(workspace.target());
    key.add(format_lock(lock));
    // An edit of the user's Python code is no reason to read every library again.
    const LayerCache cache(workspace.cache());
    std::erase_if(environment.overlays, [&](const LayerRef& layer) {
        return std::ranges::none_of(cache.read_index(layer.id).entries, native::may_be_native);
    });
    key.add(environment.id().hex());
    key.add(Json::array(
                {manifest.expect.commands, manifest.expect.libraries, manifest.spark, manifest.init_scripts.empty()})
                .dump());
    for (const JarFile& jar : jars) key.add_file(jar.path);
    key.add_file("/etc/ld.so.cache");
    key.add(variable("LD_LIBRARY_PATH"));
    return key;
}

bool has_more_than_jars(const Manifest& manifest, const Lock& lock) {
    return !manifest.files.empty() || std::ranges::any_of(lock.packages, [](const LockedPackage& package) {
        return package.ecosystem != Ecosystem::maven && package.is_shipped();
    });
}

}  // namespace

Findings check_native_code(Workspace& workspace, const Lock& lock, const CheckedJob& job) {
    BuiltEnvironment built;
    if (has_more_than_jars(workspace.manifest(), lock)) built = build_environment(workspace.sources(), lock);
    const std::vector<JarFile> jars = jars_of(workspace, lock, job);
    if (jars.empty() && layers_outside_jars(built.environment).empty()) return {};
    return remembered_verdict(workspace, key_of(workspace, lock, built.environment, jars),
                              [&] { return check_bytes(workspace, lock, built.environment, jars); });
}

}  // namespace fatwood
