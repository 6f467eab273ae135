#pragma once

#include "base/files.hpp"
#include "layer/reader.hpp"
#include "wire/environment.hpp"

namespace fatwood {

// What a build keeps about a package's layer, so that a later one need not open it.
struct BuiltLayer {
    LayerRef layer;
    bool has_post_link = false;
};

// This machine's built layers and environments. Its `layers` and `environments` are what the plugin serves.
class LayerCache {
public:
    explicit LayerCache(const fs::path& cache) : m_root(cache / "built-v1") {}

    fs::path layers() const { return m_root / "layers"; }
    fs::path environments() const { return m_root / "environments"; }
    fs::path keys() const { return m_root / "keys"; }
    fs::path stamps() const { return m_root / "stamps"; }
    fs::path private_marks() const { return m_root / "private"; }
    fs::path scratch() const { return m_root / "tmp"; }
    // Keeps layers from being removed until their environment is leased. Many may hold it.
    [[nodiscard]] File keep_layers() const;
    // Held while layers are removed; waits for all who keep them.
    [[nodiscard]] File lock_for_removal() const { return lock_file(m_root / "removing"); }
    // Held while missing layers are built, so that each is built once.
    [[nodiscard]] File lock_for_building() const { return lock_file(m_root / "building"); }

    // Nothing where it was never built, or its layer is gone or damaged.
    std::optional<BuiltLayer> find(const Digest& key) const;
    void remember(const Digest& key, const BuiltLayer& built) const;

    // Reads the whole layer, unless its file is untouched since it was last known sound and the machine has not been
    // restarted. A damaged one is removed.
    bool is_sound(const Digest& layer) const;
    void mark_sound(const Digest& layer) const;
    void discard(const Digest& layer) const;

    // A layer is private if one of the files that it is made from can be read only by its owner. So are its copies.
    void note_privacy(const Digest& layer, const std::vector<LayerInput>& files) const;
    bool is_private(const Digest& layer) const { return fs::exists(private_marks() / layer.hex()); }

    LayerIndex read_index(const Digest& layer) const;

    fs::path description_of(const Environment& environment) const;
    // Saves the description. Pruning spares its layers for as long as the result lives.
    [[nodiscard]] File save_and_lease(const Environment& environment) const;

private:
    fs::path m_root;
};

// The cache's layers, for this machine's own store. One that turns out damaged is discarded, and `refill` is called.
class CachedLayers : public LayerFolder {
public:
    CachedLayers(const LayerCache& cache, std::function<void()> refill)
        : LayerFolder(cache.layers()), m_cache(cache), m_refill(std::move(refill)) {}

    void replace(const Digest& id) override {
        const std::lock_guard guard(m_mutex);
        m_cache.discard(id);
        m_refill();
    }

private:
    LayerCache m_cache;
    std::function<void()> m_refill;
    std::mutex m_mutex;
};

}  // namespace fatwood
