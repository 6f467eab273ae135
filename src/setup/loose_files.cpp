#include "setup/loose_files.hpp"

#include <ranges>

#include "store/inventory.hpp"

namespace fatwood {
namespace {

Strings ids_of(const std::vector<LayerRef>& layers) {
    Strings ids;
    for (const LayerRef& layer : layers) ids.push_back(layer.id.hex());
    return ids;
}

void make_writable(const fs::path& folder) {
    fs::permissions(folder, fs::perms::owner_write, fs::perm_options::add);
}

void link_folder(const fs::path& from, const fs::path& to, const fs::path& folder, LooseFiles& laid) {
    make_writable(to / folder);
    for (const fs::path& path : list_folder(from / folder)) {
        const fs::path name = folder / path.filename();
        const bool is_folder = fs::is_directory(fs::symlink_status(path));
        if (!is_folder || !fs::is_directory(to / name)) {
            if (fs::exists(fs::symlink_status(to / name))) laid.hide_others = true;
            remove_tree(to / name);
            laid.paths.push_back(name);
        }
        if (!is_folder) {
            fs::create_hard_link(path, to / name);
            continue;
        }
        fs::create_directory(to / name);
        link_folder(from, to, name, laid);
    }
}

}  // namespace

bool LooseFiles::are(const std::vector<LayerRef>& files) const {
    return layers == ids_of(files);
}

LooseFiles exchange_loose_files(const LooseFiles& old, const std::vector<LayerRef>& files, const fs::path& folder,
                                const fs::path& prefix) {
    for (const std::string& path : old.paths | std::views::reverse) {
        make_writable((prefix / path).parent_path());
        remove_with_bytecode(prefix / path);
    }
    LooseFiles laid{ids_of(files)};
    if (!files.empty()) link_folder(folder, prefix, "", laid);
    return laid;
}

}  // namespace fatwood
