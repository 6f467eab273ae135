#include "build/layer_cache.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/stamp.hpp"

namespace fatwood {

File LayerCache::keep_layers() const {
    fs::create_directories(m_root);
    File file = File::open(m_root / "removing", O_RDWR | O_CREAT);
    if (flock(file.descriptor(), LOCK_SH) != 0) throw system_error("lock", file.name());
    return file;
}

std::optional<BuiltLayer> LayerCache::find(const Digest& key) const {
    const auto text = read_file_if_present(keys() / key.hex());
    if (!text) return std::nullopt;
    BuiltLayer built;
    try {
        const Json json = Json::parse(*text, "a build record");
        built.layer = {.id = Digest::from_hex(json["layer"].text()),
                       .size = static_cast<uint64_t>(json["size"].integer())};
        built.has_post_link = json["post_link"].boolean();
    } catch (const Error&) {
        return std::nullopt;
    }
    return is_sound(built.layer.id) ? std::optional(built) : std::nullopt;
}

void LayerCache::remember(const Digest& key, const BuiltLayer& built) const {
    const Json json =
        Json::object({{"layer", built.layer.id.hex()}, {"size", built.layer.size}, {"post_link", built.has_post_link}});
    replace_file(keys() / key.hex(), json.dump(), Durability::survives_kill);
}

bool LayerCache::is_sound(const Digest& layer) const {
    const std::string stamp = file_stamp(layer_path(layers(), layer));
    if (stamp.empty()) return false;
    if (read_file_if_present(stamps() / layer.hex()) == stamp) return true;
    try {
        LayerFolder folder(layers());
        LayerReader(folder, layer).verify_all();
    } catch (const LayerDamaged&) {
        discard(layer);
        return false;
    }
    mark_sound(layer);
    return true;
}

void LayerCache::mark_sound(const Digest& layer) const {
    replace_file(stamps() / layer.hex(), file_stamp(layer_path(layers(), layer)), Durability::survives_kill);
}

void LayerCache::discard(const Digest& layer) const {
    unlink(layer_path(layers(), layer).c_str());
    unlink((stamps() / layer.hex()).c_str());
}

void LayerCache::note_privacy(const Digest& layer, const std::vector<LayerInput>& files) const {
    const bool has_private_file = std::ranges::any_of(files, [](const LayerInput& file) {
        struct stat status{};
        return stat(file.source.c_str(), &status) == 0 && (status.st_mode & (S_IRGRP | S_IROTH)) == 0;
    });
    const fs::path mark = private_marks() / layer.hex();
    if (has_private_file == is_private(layer)) return;
    if (has_private_file) return replace_file(mark, "", Durability::survives_kill);
    unlink(mark.c_str());
}

LayerIndex LayerCache::read_index(const Digest& layer) const {
    LayerFolder folder(layers());
    return LayerReader(folder, layer).index();
}

fs::path LayerCache::description_of(const Environment& environment) const {
    return environments() / (environment.id().hex() + ".json");
}

File LayerCache::save_and_lease(const Environment& environment) const {
    const fs::path path = description_of(environment);
    const std::string text = encode(environment);
    if (read_file_if_present(path) != text) replace_file(path, text, Durability::survives_kill, 0600);
    File lease = File::open(path);
    if (flock(lease.descriptor(), LOCK_SH) != 0) throw system_error("lock", path);
    futimens(lease.descriptor(), nullptr);
    return lease;
}

}  // namespace fatwood
