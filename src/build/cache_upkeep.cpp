#include "build/cache_upkeep.hpp"

#include <sys/file.h>

namespace fatwood {
namespace {

// A layer's id, in hexadecimal, to the package that it holds.
StringMap packages_by_layer(const LayerCache& cache) {
    StringMap packages;
    for (const fs::path& path : list_folder(cache.environments())) {
        try {
            const Environment environment = read_environment(path);
            for (const LayerRef& layer : environment.all_layers()) packages[layer.id.hex()] = layer.package;
        } catch (const Error&) {
            // The next build writes it again.
            remove_tree(path);
        }
    }
    return packages;
}

}  // namespace

Strings verify_layers(const LayerCache& cache) {
    const File removing = cache.lock_for_removal();
    const StringMap packages = packages_by_layer(cache);
    Strings damaged;
    for (const fs::path& path : list_folder(cache.layers())) {
        const std::string id = path.stem();
        if (path.extension() != ".layer") continue;
        remove_tree(cache.stamps() / id);
        if (!cache.is_sound(Digest::from_hex(id)))
            damaged.push_back(value_or(packages, id, "layer " + id.substr(0, 12)));
    }
    return damaged;
}

uint64_t prune_layers(const LayerCache& cache, std::chrono::seconds longest_idle) {
    const File removing = cache.lock_for_removal();
    for (const fs::path& path : list_folder(cache.environments())) {
        const auto idle = fs::file_time_type::clock::now() - fs::last_write_time(path);
        if (idle >= longest_idle && flock(File::open(path).descriptor(), LOCK_EX | LOCK_NB) == 0) remove_tree(path);
    }
    const StringMap needed = packages_by_layer(cache);
    uint64_t freed = 0;
    for (const fs::path& path : list_folder(cache.layers())) {
        if (needed.contains(path.stem())) continue;
        freed += fs::file_size(path);
        remove_tree(path);
    }
    for (const fs::path& folder : {cache.stamps(), cache.private_marks()}) {
        for (const fs::path& path : list_folder(folder)) {
            if (!needed.contains(path.filename())) remove_tree(path);
        }
    }
    for (const fs::path& path : list_folder(cache.keys())) {
        if (path.filename().native().starts_with('.') || !cache.find(Digest::from_hex(path.filename().native())))
            remove_tree(path);
    }
    return freed;
}

}  // namespace fatwood
