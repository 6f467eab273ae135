#include "layer/plan.hpp"

#include <unordered_map>

#include "base/files.hpp"
#include "layer/bytecode_names.hpp"

namespace fatwood {
namespace {

constexpr int k_most_symlinks = 40;

std::string_view parent_of(std::string_view path) {
    const size_t slash = path.rfind('/');
    return path.substr(0, slash == path.npos ? 0 : slash);
}

std::string below(std::string_view folder, std::string_view name) {
    return folder.empty() ? std::string(name) : fmt::format("{}/{}", folder, name);
}

class Planner {
public:
    Planner(std::span<const LayerIndex> layers, const Strings& names) : m_layers(layers), m_names(names) {
        size_t entries = 0;
        for (const LayerIndex& layer : layers) {
            entries += layer.entries.size();
            for (const Entry& entry : layer.entries) {
                if (entry.kind == EntryKind::symlink) m_symlinks[entry.path] = &entry;
            }
        }
        m_plan.placements.reserve(entries);
        m_placed.reserve(entries);
    }

    TreePlan plan() {
        for (m_layer = 0; m_layer < m_layers.size(); ++m_layer) {
            for (const Entry& entry : m_layers[m_layer].entries) add(entry);
        }
        for (const std::string& folder : m_plan.folders) {
            const auto file = m_placed.find(folder);
            if (file == m_placed.end()) continue;
            throw Error("'{}' is a file in {}, and a folder in {}", folder, m_names[file->second->layer],
                        m_names[m_folders.at(folder)]);
        }
        drop_outdated_bytecode();
        return std::move(m_plan);
    }

private:
    // Python takes a layer's bytecode unseen, so it must go where a later layer replaces its source.
    void drop_outdated_bytecode() {
        std::unordered_map<std::string, size_t> replaced;
        for (const Clash& clash : m_plan.clashes) {
            if (clash.path.ends_with(".py")) replaced[clash.path] = clash.winner;
        }
        if (replaced.empty()) return;
        std::erase_if(m_plan.placements, [&](const Placement& placement) {
            const auto source = replaced.find(source_of_bytecode(placement.path));
            return source != replaced.end() && placement.layer < source->second;
        });
    }

    void add(const Entry& entry) {
        if (entry.kind == EntryKind::folder) {
            real_folder(entry.path, 0);
            return;
        }
        const std::string_view parent = parent_of(entry.path);
        const std::string_view name = std::string_view(entry.path).substr(parent.empty() ? 0 : parent.size() + 1);
        if (parent != m_last_parent) m_last_real_parent = real_folder(m_last_parent = parent, 0);
        m_plan.placements.push_back({below(m_last_real_parent, name), m_layer, &entry});
        Placement& placement = m_plan.placements.back();
        const auto [known, is_new] = m_placed.try_emplace(placement.path, &placement);
        if (is_new) return;

        Placement& earlier = *known->second;
        if (!is_same(earlier, placement)) m_plan.clashes.push_back({placement.path, earlier.layer, m_layer});
        earlier.layer = m_layer;
        earlier.entry = &entry;
        m_plan.placements.pop_back();
    }

    bool is_same(const Placement& a, const Placement& b) const {
        if (!a.entry->is_file() || !b.entry->is_file()) return a.entry->target == b.entry->target;
        return m_layers[a.layer].blobs[a.entry->blob] == m_layers[b.layer].blobs[b.entry->blob];
    }

    // Where `folder` really lies, which is then planned with its parents.
    std::string real_folder(std::string_view folder, int symlinks_followed) {
        if (folder.empty()) return "";
        if (const auto known = m_real.find(folder); known != m_real.end()) return known->second;
        std::string real =
            below(real_folder(parent_of(folder), symlinks_followed), fs::path(folder).filename().native());
        if (const auto link = m_symlinks.find(real); link != m_symlinks.end()) {
            std::string target = (fs::path(parent_of(real)) / link->second->target).lexically_normal();
            if (target.ends_with('/')) target.pop_back();
            if ((target != "." && !is_contained_path(target)) || symlinks_followed == k_most_symlinks) {
                throw Error("{} would write outside the environment, through the symlink '{}' to '{}'",
                            m_names[m_layer], real, link->second->target);
            }
            real = real_folder(target == "." ? "" : target, symlinks_followed + 1);
        } else if (m_folders.emplace(real, m_layer).second) {
            m_plan.folders.push_back(real);
        }
        return m_real[std::string(folder)] = real;
    }

    std::span<const LayerIndex> m_layers;
    const Strings& m_names;
    size_t m_layer = 0;
    std::unordered_map<std::string_view, const Entry*> m_symlinks;
    std::map<std::string, std::string, std::less<>> m_real;
    std::unordered_map<std::string, size_t> m_folders;          // to the first layer that needs it
    std::unordered_map<std::string_view, Placement*> m_placed;  // into the placements, which never move
    std::string_view m_last_parent;
    std::string m_last_real_parent;
    TreePlan m_plan;
};

}  // namespace

TreePlan plan_tree(std::span<const LayerIndex> layers, const Strings& names) {
    return Planner(layers, names).plan();
}

}  // namespace fatwood
