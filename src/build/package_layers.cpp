#include "build/package_layers.hpp"

#include "build/bytecode.hpp"
#include "layer/writer.hpp"
#include "resolve/sources.hpp"
#include "source/apt/apt.hpp"
#include "source/conda/conda.hpp"
#include "source/maven/maven.hpp"
#include "source/pypi/pypi.hpp"

namespace fatwood {
namespace {

using Clock = std::chrono::steady_clock;

// Raise this when the same package would give a different layer.
constexpr std::string_view k_recipe = "1";

// Nothing where only a build can tell what the package is made from.
std::optional<Digest> build_key(const SourceContext& context, const Lock& lock, const LockedPackage& package) {
    if (package.ecosystem == Ecosystem::maven) {
        const bool is_local = maven::is_local(package);
        const std::string jar =
            is_local ? Digest::of_file(maven::jar_paths(context, {package})[0]).hex() : package.sha256;
        return digest_of_fields({k_recipe, maven::path_in_environment(package), jar});
    }
    if (package.ecosystem == Ecosystem::apt) return digest_of_fields({k_recipe, package.sha256, apt::recipe(lock)});
    std::string upstream = package.sha256;
    if (package.ecosystem == Ecosystem::pypi) {
        const std::optional<Digest> fingerprint = pypi::fingerprint(context, lock, package);
        if (!fingerprint) return std::nullopt;
        upstream = fingerprint->hex();
    }
    return digest_of_fields({k_recipe, package.key(), upstream, version_prefix(lock.python, 2), context.target.arch});
}

// Grouped by ecosystem, with the jars in class-path order.
LockedPackages packages_to_ship(const Lock& lock) {
    LockedPackages packages = lock.packages;
    std::erase_if(packages, [](const LockedPackage& package) {
        return !package.is_shipped() || package.ecosystem == Ecosystem::maven;
    });
    std::ranges::copy(maven::class_path(lock), std::back_inserter(packages));
    return packages;
}

std::vector<StagedPackage> stage(Ecosystem ecosystem, const SourceContext& context, const StageRequest& request) {
    return std::ranges::find(sources(), ecosystem, &Source::ecosystem)->stage(context, request);
}

void report_time(Reporter& reporter, std::string_view step, Clock::time_point& since) {
    const Clock::time_point start = std::exchange(since, Clock::now());
    reporter.verbose(fmt::format("{} took {:.2f} s", step, std::chrono::duration<double>(since - start).count()));
}

// `packages` are grouped by ecosystem.
std::vector<WrittenLayer> build(const SourceContext& context, const Lock& lock, const LockedPackages& packages,
                                const LayerCache& cache) {
    const TempDir scratch(cache.scratch());
    const auto python = [&] { return conda::host_python(context, lock); };
    auto since = Clock::now();
    std::vector<StagedPackage> staged;
    while (staged.size() < packages.size()) {
        const Ecosystem ecosystem = packages[staged.size()].ecosystem;
        StageRequest request{lock, packages, scratch.path() / name_of(ecosystem), python};
        std::erase_if(request.packages, [&](const LockedPackage& package) { return package.ecosystem != ecosystem; });
        fs::create_directories(request.scratch);
        std::ranges::move(stage(ecosystem, context, request), std::back_inserter(staged));
    }
    report_time(context.reporter, "staging", since);

    const auto has_python_source = [](const StagedPackage& package) {
        return std::ranges::any_of(package.files, [](const LayerInput& file) { return file.path.ends_with(".py"); });
    };
    if (!lock.python.empty() && std::ranges::any_of(staged, has_python_source)) {
        add_bytecode(staged, python(), version_prefix(lock.python, 2), scratch.path(), context.reporter);
        report_time(context.reporter, "bytecode", since);
    }

    std::vector<LayerRecipe> recipes;
    for (size_t i = 0; i < staged.size(); ++i) recipes.push_back({packages[i].key(), std::move(staged[i].files)});
    std::vector<WrittenLayer> written = write_layers(std::move(recipes), cache.layers(), context.reporter,
                                                     [&](const Digest& id) { return cache.is_sound(id); });
    for (const WrittenLayer& layer : written) cache.mark_sound(layer.id);
    report_time(context.reporter, "packing", since);
    return written;
}

bool has_post_link(const LockedPackage& package, const LayerIndex& index) {
    const std::string script = fmt::format("bin/.{}-post-link.sh", package.name);
    return package.ecosystem == Ecosystem::conda && std::ranges::binary_search(index.entries, script, {}, &Entry::path);
}

}  // namespace

std::vector<PackageLayer> build_package_layers(const SourceContext& context, const Lock& lock,
                                               const LayerCache& cache) {
    std::vector<PackageLayer> layers;
    LockedPackages missing;
    std::vector<std::optional<Digest>> missing_keys;
    File building;
    for (const LockedPackage& package : packages_to_ship(lock)) {
        std::optional<Digest> key;
        const auto find = [&] {
            key = build_key(context, lock, package);
            return key ? cache.find(*key) : std::nullopt;
        };
        std::optional<BuiltLayer> found = find();
        // A job whose layers are all there does not wait for another project's build.
        if (!found && !building) {
            building = cache.lock_for_building();
            found = find();
        }
        layers.push_back({package, found.value_or(BuiltLayer()), !found});
        if (found) continue;
        missing.push_back(package);
        missing_keys.push_back(key);
    }

    if (!missing.empty()) {
        context.reporter.status("Building " + counted(missing.size(), "layer"));
        const std::vector<WrittenLayer> written = build(context, lock, missing, cache);
        size_t next = 0;
        for (PackageLayer& layer : layers) {
            if (!layer.is_new) continue;
            const WrittenLayer& made = written[next];
            layer.built = {{.id = made.id, .size = made.index.content_size()},
                           has_post_link(layer.package, made.index)};
            // A file that changed during the build leaves the key different, or missing, and the layer unremembered.
            const std::optional<Digest> key = build_key(context, lock, layer.package);
            if (key && (key == missing_keys[next] || layer.package.ecosystem == Ecosystem::pypi))
                cache.remember(*key, layer.built);
            ++next;
        }
    }
    for (PackageLayer& layer : layers) {
        layer.built.layer.package = layer.package.key();
        layer.built.layer.version = layer.package.version;
    }
    pypi::report_left_out(context, lock);
    return layers;
}

}  // namespace fatwood
