#include "workspace/manifest_change.hpp"

#include "base/digest.hpp"
#include "base/files.hpp"
#include "workspace/locking.hpp"

namespace fatwood {

std::vector<PackageChange> change_manifest(Workspace& workspace, const std::function<std::string(std::string)>& edit) {
    const Manifest& manifest = workspace.require_manifest();
    // A link to the manifest stays a link.
    const fs::path file = fs::canonical(manifest.path);
    const File only_editor = lock_file(workspace.cache() / "edits-v1" / Digest::of(file.native()).hex().substr(0, 16));
    const std::string before = read_file(file);
    parse_manifest(before, manifest.path, manifest.profile);
    const std::string after = edit(before);
    Workspace edited = workspace.with(parse_manifest(after, manifest.path, manifest.profile));

    const Lock old = saved_lock(edited);
    const std::optional<std::string> old_text = read_file_if_present(manifest.lock_path());
    const Lock lock = ensure_lock(edited);
    try {
        if (read_file(file) != before) {
            throw Error("{} was saved by something else meanwhile", manifest.path.filename())
                .with_hint("run the command again");
        }
        const auto mode = static_cast<mode_t>(fs::status(file).permissions());
        if (after != before) replace_file(file, after, Durability::survives_power_loss, mode);
    } catch (const std::exception&) {
        old_text ? replace_file(manifest.lock_path(), *old_text) : remove_tree(manifest.lock_path());
        throw;
    }
    return changes_between(old, lock);
}

}  // namespace fatwood
