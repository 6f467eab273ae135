#include "setup/libraries.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "binary/elf.hpp"
#include "machine/system.hpp"

namespace fatwood {
namespace {

// What is missing or damaged is for `check` and the loader to report.
ElfFile read_library(const fs::path& path) {
    try {
        return parse_elf(MappedFile(path).bytes());
    } catch (const Error&) {
        return {};
    }
}

bool is_always_linked(const Environment& environment, const std::string& path) {
    return path.starts_with("apt/") || std::ranges::any_of(environment.overlays, [&](const LayerRef& layer) {
               return layer.kind() == LayerKind::files && (path + "/").starts_with(layer.name() + "/");
           });
}

// GCC promises that a newer one of these serves every older program, and jars' code often needs a newer one.
bool is_compiler_runtime(const std::string& name) {
    return contains(Strings{"libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1", "libgfortran.so.5"}, name);
}

}  // namespace

void link_libraries(const Environment& environment, const fs::path& prefix, const fs::path& folder,
                    const std::vector<fs::path>& node_folders) {
    fs::create_directories(folder);
    Strings linked;
    std::map<std::string, Strings> on_node;  // by path, the symbol versions of the node's own
    for (const std::string& path : environment.libraries) {
        const std::string name = fs::path(path).filename();
        const auto own = is_always_linked(environment, path) ? std::nullopt : find_library(node_folders, name);
        if (own) on_node[path] = own->versions;
        if (!own) linked.push_back(path);
    }

    const auto link_where_lacking = [&](const std::string& name, const Strings& versions) {
        std::erase_if(on_node, [&](const auto& library) {
            const auto is_defined = [&](const std::string& version) { return contains(library.second, version); };
            if (fs::path(library.first).filename() != name || std::ranges::all_of(versions, is_defined)) return false;
            linked.push_back(library.first);
            return true;
        });
    };
    for (const std::string& path : environment.libraries) {
        const std::string name = fs::path(path).filename();
        if (is_compiler_runtime(name)) link_where_lacking(name, read_library(prefix / path).version_definitions);
    }
    // The list grows as it is gone through.
    for (size_t i = 0; i < linked.size(); ++i) {
        const fs::path library = prefix / linked[i];
        const fs::path link = folder / library.filename();
        if (symlink(library.c_str(), link.c_str()) != 0 && errno != EEXIST) throw system_error("create", link);
        if (on_node.empty()) continue;
        for (const auto& [name, versions] : read_library(library).version_needs) link_where_lacking(name, versions);
    }
}

}  // namespace fatwood
