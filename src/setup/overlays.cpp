#include "setup/overlays.hpp"

#include "layer/bytecode_names.hpp"

namespace fatwood {
namespace {

void show_folder(const fs::path& base, const fs::path& top, const fs::path& folder, Strings& links) {
    for (const fs::path& path : list_folder(base / folder)) {
        const fs::path name = folder / path.filename();
        const fs::file_status own = fs::symlink_status(top / name);
        // The bytecode of one project's module must not serve another's of that name.
        if (path.filename() == k_bytecode_folder) continue;
        if (fs::is_directory(own)) show_folder(base, top, name, links);
        if (fs::exists(own)) continue;
        fs::create_symlink(path, top / name);
        links.push_back(name);
    }
}

}  // namespace

Strings show_through(const fs::path& base, const fs::path& top) {
    Strings links;
    show_folder(base, top, "", links);
    return links;
}

}  // namespace fatwood
