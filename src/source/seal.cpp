#include "source/seal.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "layer/input.hpp"
#include "os/parallel.hpp"
#include "os/stamp.hpp"

namespace fatwood {
namespace {

constexpr const char* k_seal = ".fatwood-seal";

// Covers the paths, kinds and bytes.
std::string seal_for(const fs::path& folder, size_t threads) {
    std::vector<LayerInput> files = inputs_from_folder(folder);
    std::erase_if(files, [](const LayerInput& file) { return file.path == k_seal; });
    std::ranges::sort(files, {}, &LayerInput::path);
    std::vector<Digest> digests(files.size());
    parallel_for(
        files.size(),
        [&](size_t i) {
            const LayerInput& file = files[i];
            const Digest content = file.source.empty() ? Digest::of(file.content) : Digest::of_file(file.source);
            digests[i] = digest_of_fields({file.path, std::to_string(static_cast<int>(file.kind)), content.raw()});
        },
        threads);
    std::string all;
    for (const Digest& digest : digests) all += digest.raw();
    return Digest::of(all).hex();
}

fs::path stamp_path(fs::path folder) {
    return folder += ".stamp";
}

}  // namespace

bool is_intact(const fs::path& folder) {
    const std::optional<std::string> seal = read_file_if_present(folder / k_seal);
    if (!seal) return false;
    // Taken first, so that a change during the reading is not stamped as seen.
    const std::string stamp = folder_stamp(folder, k_seal);
    if (!stamp.empty() && read_file_if_present(stamp_path(folder)) == stamp) return true;
    if (*seal != seal_for(folder, 1)) return false;
    replace_file(stamp_path(folder), stamp, Durability::survives_kill);
    return true;
}

void publish_sealed(const fs::path& draft, const fs::path& folder) {
    replace_file(draft / k_seal, seal_for(draft, core_count()), Durability::survives_kill);
    const std::string stamp = folder_stamp(draft, k_seal);
    const File only_writer = lock_file(folder.parent_path() / "in-use");
    if (is_intact(folder)) return;
    remove_tree(folder);
    fs::rename(draft, folder);
    replace_file(stamp_path(folder), stamp, Durability::survives_kill);
}

}  // namespace fatwood
