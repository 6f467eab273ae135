#include "source/pypi/local/folder.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "project/field.hpp"

namespace fatwood::pypi {
namespace {

const Strings& left_by_jobs() {
    static const Strings k_names{"spark-warehouse", "metastore_db"};
    return k_names;
}

std::string identity_of(const struct stat& status) {
    return fmt::format("{} {}", status.st_dev, status.st_ino);
}

bool is_by_product(const fs::path& folder, const std::string& relative, bool is_code) {
    static const Strings k_at_the_top{"build", "dist", "target", "node_modules"};
    if (contains(k_at_the_top, relative) || contains(left_by_jobs(), relative))
        return !fs::exists(folder / "__init__.py");
    const std::string name = folder.filename();
    if (name == "__pycache__" || name == ".ipynb_checkpoints" || name.ends_with(".egg-info")) return true;
    return (name.starts_with('.') && (!is_code || fs::exists(folder / "CACHEDIR.TAG"))) ||
           fs::exists(folder / "pyvenv.cfg");
}

// Code is all below src/, or below a folder with an __init__.py. There each name of a folder is walked; elsewhere a
// link to a folder that is known already is not, so that links among other things cost little.
class Walk {
public:
    Walk(LocalTree& tree, const fs::path& cache) : m_tree(tree) {
        if (struct stat status{}; stat(cache.c_str(), &status) == 0) m_cache = identity_of(status);
    }

    void visit(const fs::path& path, const std::string& relative, bool is_code) {
        struct stat status{};
        if (lstat(path.c_str(), &status) != 0) return;
        const bool is_link = S_ISLNK(status.st_mode);
        if (is_link && stat(path.c_str(), &status) != 0) {
            if (is_code) m_tree.left_out[relative] = "a link that leads nowhere";
        } else if (is_code && is_link && leads_to_private(m_tree.folder, fs::canonical(path))) {
            m_tree.left_out[relative] = "a link to " + fs::read_symlink(path).native();
        } else if (S_ISREG(status.st_mode)) {
            m_tree.files[relative] = state_of(status);
        } else if (S_ISDIR(status.st_mode) && is_code && is_private_name(path.filename().native())) {
            m_tree.left_out[relative] = "";
        } else if (S_ISDIR(status.st_mode) && (relative.empty() || !is_by_product(path, relative, is_code))) {
            enter(path, relative, identity_of(status), is_code, is_link);
        }
    }

private:
    void enter(const fs::path& path, const std::string& relative, const std::string& identity, bool is_in_code,
               bool is_link) {
        if (identity == m_cache) return;
        if (contains(m_open, identity)) {
            if (!is_in_code) return;
            throw Error("the symlinks at {} lead in a circle", shown_path(path))
                .with_hint("remove the link, or point it at a folder that does not hold it")
                .as_usage();
        }
        const bool is_code = is_in_code || relative == "src" || (!relative.empty() && fs::exists(path / "__init__.py"));
        if (!m_known.insert(identity).second && is_link && !is_code) return;
        if (is_code && access(path.c_str(), R_OK | X_OK) != 0) m_tree.left_out[relative] = "it cannot be read";
        m_tree.folders[relative] = identity;
        // Links can double the number of names at each level.
        if (m_tree.folders.size() > m_known.size() + k_most_further_names) {
            throw Error("the symlinks under {} give its folders more than {} further names", shown_path(m_tree.folder),
                        k_most_further_names)
                .as_usage();
        }
        m_open.push_back(identity);
        const std::string prefix = relative.empty() ? "" : relative + "/";
        for (const fs::path& child : list_folder(path)) visit(child, prefix + child.filename().native(), is_code);
        m_open.pop_back();
    }

    static constexpr size_t k_most_further_names = 100'000;

    LocalTree& m_tree;
    std::string m_cache;
    Strings m_open;
    std::set<std::string> m_known;
};

}  // namespace

LocalTree::LocalTree(fs::path path, const fs::path& cache) : folder(std::move(path)) {
    Walk(*this, cache).visit(folder, "", false);
}

FileStates LocalTree::states_beyond(const Reads& reads, bool also_opened) const {
    const std::string prefix = folder / "";
    FileStates states;
    for (const auto& [path, state] : reads.states) {
        if (path == folder) continue;
        const bool is_opened = reads.opened.contains(path);
        if (path.starts_with(prefix)) {
            const std::string relative = path.substr(prefix.size());
            // A search for packages passes through what each job changes.
            const bool is_passing = !is_opened && contains(left_by_jobs(), split_once(relative, '/').first);
            if (is_passing || folders.contains(relative)) continue;
            if (files.contains(relative) && !(also_opened && is_opened)) continue;
        }
        states[path] = state;
    }
    return states;
}

}  // namespace fatwood::pypi
