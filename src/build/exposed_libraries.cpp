#include "build/exposed_libraries.hpp"

#include "base/embedded.hpp"
#include "build/library_needs.hpp"
#include "project/toml.hpp"
#include "source/maven/maven.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_recipe = "libraries-1";

Strings remembered(const LayerCache& cache, const Digest& key, const std::function<Strings()>& work_out) {
    const fs::path path = cache.stamps() / fmt::format("{}-{}", k_recipe, key.hex());
    // The closing line tells a whole list from one that a power cut emptied.
    Strings lines = split_lines(read_file_if_present(path).value_or(""));
    if (lines.empty() || lines.back() != k_recipe) {
        lines = work_out();
        lines.emplace_back(k_recipe);
        replace_file(path, join(lines, "\n"), Durability::survives_kill);
    }
    lines.pop_back();
    return lines;
}

bool must_be_the_nodes(const std::string& name) {
    static const Json k_rules = to_json(parse_toml(embedded_file("check/native.toml"), "check/native.toml"));
    for (const char* list : {"glibc", "gpu_driver", "jvm"}) {
        for (const Json& pattern : k_rules[list].items()) {
            if (matches_wildcard(pattern.text(), name)) return true;
        }
    }
    return false;
}

// conda-forge calls a package that is only a library lib<name>, and nobody lists one for Python's sake.
Strings library_packages(const Lock& lock) {
    Strings keys;
    for (const LockedPackage& package : lock.packages) {
        if (package.requested && package.key().starts_with("conda:lib")) keys.push_back(package.key());
    }
    return keys;
}

class Closure {
public:
    Closure(const SourceContext& context, const LayerCache& cache)
        : m_context(context), m_cache(cache), m_folder(cache.layers()), m_libraries(m_folder, context.target.arch) {}

    Strings work_out(const Environment& environment, const Lock& lock) {
        Strings wanted = m_context.manifest.expect.libraries;
        const std::vector<LayerRef> conda = of_kind(LayerKind::conda, environment.all_layers());
        const Strings requested = library_packages(lock);
        for (const LayerRef& layer : conda) {
            for (const fs::path path : m_libraries.add(layer.id)) {
                if (path.parent_path() != "lib" || !contains(requested, layer.package)) continue;
                if (const auto library = m_libraries.read(path)) wanted.push_back(library->soname);
                wanted.push_back(path.filename());
            }
        }
        for (const LayerRef& layer : of_kind(LayerKind::files, environment.all_layers())) {
            for (const std::string& path : m_libraries.add(layer.id)) expose(path, wanted);
        }
        for (const fs::path path : environment.libraries) m_names.insert(path.filename());
        if (!conda.empty()) add_needs_of_jars(environment, lock, wanted);
        // The list grows as it is gone through.
        for (size_t i = 0; i < wanted.size(); ++i) expose("lib/" + wanted[i], wanted);
        return m_paths;
    }

private:
    void expose(const std::string& path, Strings& wanted) {
        const std::string name = fs::path(path).filename();
        if (m_names.contains(name) || must_be_the_nodes(name)) return;
        const std::optional<ElfFile> library = m_libraries.read(path);
        if (!library) return;
        m_names.insert(name);
        m_paths.push_back(path);
        wanted.insert(wanted.end(), library->needed.begin(), library->needed.end());
    }

    void add_needs_of_jars(const Environment& environment, const Lock& lock, Strings& wanted) const {
        const std::string& arch = m_context.target.arch;
        for (const LayerRef& layer : of_kind(LayerKind::maven, environment.all_layers())) {
            const Strings names = remembered(m_cache, digest_of_fields({layer.id.raw(), arch}), [&] {
                const LockedPackage& package = *std::ranges::find(lock.packages, layer.package, &LockedPackage::key);
                return needs_of_jar(MappedFile(maven::jar_paths(m_context, {package}).front()).bytes(), arch);
            });
            wanted.insert(wanted.end(), names.begin(), names.end());
        }
    }

    const SourceContext& m_context;
    const LayerCache& m_cache;
    LayerFolder m_folder;
    LayerLibraries m_libraries;
    std::set<std::string> m_names;
    Strings m_paths;
};

}  // namespace

void expose_libraries(Environment& environment, const SourceContext& context, const Lock& lock,
                      const LayerCache& cache) {
    Environment shaping{.arch = context.target.arch,
                        .layers = environment.layers,
                        .overlays = of_kind(LayerKind::files, environment.all_layers()),
                        .libraries = library_packages(lock)};
    std::ranges::copy(of_kind(LayerKind::maven, environment.all_layers()), std::back_inserter(shaping.overlays));
    std::ranges::copy(context.manifest.expect.libraries, std::back_inserter(shaping.libraries));
    if (shaping.overlays.empty() && shaping.libraries.empty()) return;

    const Strings paths =
        remembered(cache, shaping.id(), [&] { return Closure(context, cache).work_out(environment, lock); });
    // The user's own come before apt's of the same name.
    environment.libraries.insert(environment.libraries.begin(), paths.begin(), paths.end());
    if (!paths.empty()) environment.arch = context.target.arch;
}

}  // namespace fatwood
