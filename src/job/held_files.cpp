#include "job/held_files.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "base/embedded.hpp"
#include "build/layer_cache.hpp"
#include "os/process.hpp"

namespace fatwood {
namespace {

// The job inherits the limit, so it changes only where the usual one would be tight.
void make_room_for_descriptors(size_t count) {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || count < limit.rlim_cur / 4) return;
    limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur + count, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

HeldEnvironment::HeldEnvironment(const Environment& environment, const fs::path& cache, const fs::path& job_folder)
    : m_cached_layers(LayerCache(cache).layers()),
      m_layers(job_folder / "layers"),
      m_description(job_folder / "environments" / (environment.id().hex() + ".json")) {
    replace_file(m_description, encode(environment), Durability::survives_kill, 0600);
    fs::create_directory(m_layers);
    make_room_for_descriptors(environment.layers.size() + environment.overlays.size());
    for (const LayerRef& layer : environment.all_layers()) hold(layer.id);
}

void HeldEnvironment::hold(const Digest& layer) {
    const fs::path cached = layer_path(m_cached_layers, layer);
    const fs::path link = layer_path(m_layers, layer);
    unlink(link.c_str());
    const File& file = m_open[layer] = File(open(cached.c_str(), O_RDONLY | O_CLOEXEC), cached);
    if (file) fs::create_symlink(path_of(file), link);
}

fs::path held_embedded(std::string_view name, const fs::path& cache, const fs::path& job_folder) {
    fs::path path = job_folder / name;
    if (link(embedded_path(cache, name).c_str(), path.c_str()) != 0) write_file(path, embedded_file(name), 0755);
    return path;
}

fs::path held_home(const fs::path& home, const fs::path& cache, const fs::path& job_folder) {
    const fs::path root = fs::weakly_canonical(cache);
    const fs::path inside = fs::weakly_canonical(home).lexically_relative(root);
    if (!is_contained_path(inside.native()) || std::ranges::distance(inside) < 2) return home;
    // All that was fetched, such as java-v1/17, since a home's links lead out of it.
    const fs::path fetched = *inside.begin() / *std::next(inside.begin());
    fs::create_directories(job_folder / fetched);
    using enum fs::copy_options;
    std::error_code failure;
    fs::copy(root / fetched, job_folder / fetched, recursive | create_hard_links | copy_symlinks, failure);
    return failure ? home : job_folder / inside;
}

}  // namespace fatwood
