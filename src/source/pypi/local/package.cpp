#include "source/pypi/local/package.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "source/pypi/installed.hpp"
#include "source/pypi/local/own_code.hpp"
#include "source/pypi/project.hpp"
#include "source/pypi/pypi.hpp"
#include "source/pypi/uv.hpp"

namespace fatwood::pypi {
namespace {

// The variables by which builds are commonly steered.
std::string build_variables() {
    static const Strings k_names = split_words("CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_ARGS RUSTFLAGS");
    std::string text;
    for (const auto& [name, value] : current_variables()) {
        if (contains(k_names, name) || name.starts_with("SETUPTOOLS_SCM_")) text += name + "=" + value + '\0';
    }
    return text;
}

// Where backends put the modules of a folder.
std::string module_path(const std::string& path) {
    return path.starts_with("src/") ? path.substr(4) : path;
}

// uv_build fails at a link to a folder. It takes nothing from outside, so it can be given the tree in `scratch`, with
// real folders that hold links to the files.
fs::path folder_to_build(const LocalTree& tree, const fs::path& scratch) {
    const auto is_link = [&](const auto& folder) { return fs::is_symlink(tree.folder / folder.first); };
    if (std::ranges::none_of(tree.folders, is_link) ||
        read_pyproject(tree.folder)["build-system"]["build-backend"].text() != "uv_build")
        return tree.folder;
    for (const auto& [path, identity] : tree.folders) fs::create_directories(scratch / path);
    for (const auto& [path, state] : tree.files) fs::create_symlink(tree.folder / path, scratch / path);
    return scratch;
}

// hatchling ships a folder under only the first of its names.
void add_other_names(std::vector<LayerInput>& files, const LocalTree& tree, const std::string& modules) {
    const auto below = [&](const std::string& folder) {
        const std::string prefix = modules + folder + "/";
        std::vector<LayerInput> found;
        std::ranges::copy_if(files, std::back_inserter(found),
                             [&](const auto& file) { return file.path.starts_with(prefix); });
        return found;
    };
    std::map<std::string, Strings> names;
    for (const auto& [path, identity] : tree.folders) names[identity].push_back(module_path(path));
    for (const auto& [identity, paths] : names) {
        if (paths.size() < 2) continue;
        const auto shipped = std::ranges::find_if(paths, [&](const auto& path) { return !below(path).empty(); });
        for (const std::string& path : paths) {
            if (shipped == paths.end() || !below(path).empty() || below(fs::path(path).parent_path()).empty()) continue;
            for (LayerInput& file : below(*shipped)) {
                file.path.replace(modules.size(), shipped->size(), path);
                files.push_back(std::move(file));
            }
        }
    }
}

// A backend follows a link to a private file, and ships it under the link's name.
void add_linked_files(SecretFiles& secrets, const LocalTree& tree) {
    for (const auto& [path, reason] : tree.left_out) {
        std::error_code dangling;
        const fs::path link = tree.folder / path;
        if (!fs::is_symlink(link, dangling)) continue;
        secrets.add(link, reason);
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(link, dangling))
            secrets.add(entry.path(), "through " + reason);
    }
}

// What the walk passed over in folders that are shipped.
LeftOut passed_over(const std::vector<LayerInput>& files, const LocalTree& tree, const std::string& modules) {
    LeftOut left_out;
    for (const auto& [path, reason] : tree.left_out) {
        const std::string folder = fs::path(modules + module_path(path)).parent_path() / "";
        if (std::ranges::any_of(files, [&](const LayerInput& file) { return file.path.starts_with(folder); }))
            left_out[module_path(path)] = reason;
    }
    return left_out;
}

LeftOut remove_private(std::vector<LayerInput>& files, const SecretFiles& secrets, const std::string& modules) {
    LeftOut left_out;
    Strings record_lines;
    std::erase_if(files, [&](const LayerInput& file) {
        const fs::path path = fs::path(file.path).lexically_relative(modules);
        const auto part =
            std::ranges::find_if(path, [](const fs::path& name) { return is_private_name(name.native()); });
        const bool is_metadata = path.parent_path().extension() == ".dist-info";
        const std::string secret = file.source.empty() || is_metadata ? "" : secrets.same_bytes(file.source);
        if (part == path.end() && secret.empty()) return false;
        fs::path shown;
        for (auto name = path.begin(); name != path.end() && name != part; ++name) shown /= *name;
        left_out[part == path.end() ? shown : shown / *part] = secret;
        record_lines.insert(record_lines.end(), {path.native() + ",", "\"" + path.native() + "\","});
        return true;
    });
    // A short secret can be found from its hash.
    for (LayerInput& file : files) {
        if (record_lines.empty() || !file.path.ends_with(".dist-info/RECORD") || file.content.empty()) continue;
        Strings lines = split_lines(file.content);
        std::erase_if(lines, [&](const std::string& line) {
            return std::ranges::any_of(record_lines, [&](const std::string& start) { return line.starts_with(start); });
        });
        file.content = join(lines, "\n") + "\n";
    }
    return left_out;
}

}  // namespace

LocalPackage::LocalPackage(const SourceContext& context, const Lock& lock, const LockedPackage& package)
    : m_context(context),
      m_package(package),
      m_python_version(lock.python),
      m_path(fs::weakly_canonical(context.manifest.folder() / package.source)),
      m_record(cache_folder(context) / "builds" /
               digest_of_fields({m_path.native(), context.manifest.path.native(), value_or(package.details, "kind"),
                                 lock.python, context.target.arch})
                   .hex()) {}

Json LocalPackage::record() const {
    try {
        return Json::parse(read_file_if_present(m_record).value_or("{}"), m_record.native());
    } catch (const Error&) {
        return {};  // damage is a miss
    }
}

std::string LocalPackage::state_of_inputs(const LocalTree& tree) const {
    std::string text = m_record.filename();
    for (const StringMap* paths : {&tree.files, &tree.left_out}) {
        for (const auto& [path, state] : *paths) text += '\0' + path + '\0' + state;
    }
    return digest_of_fields({text, SecretFiles(m_context.manifest).state(), build_variables()}).hex();
}

std::optional<Digest> LocalPackage::fingerprint() const {
    const Json last = record();
    if (last["inputs"].text() != state_of_inputs({m_path, m_context.cache}) || !still_hold(last["reads"].string_map()))
        return std::nullopt;
    return Digest::of(last.dump());
}

void LocalPackage::report_left_out() const {
    name_left_out(m_context.reporter, m_package.name, record()["left out"].string_map());
}

std::vector<LayerInput> LocalPackage::build(const Install& install) const {
    const LocalTree tree(m_path, m_context.cache);
    const std::string inputs = state_of_inputs(tree);
    const std::string modules = site_packages(m_python_version) + "/";
    const auto install_whole = [&] {
        const TempDir scratch(cache_folder(m_context));
        LocalBuild built = install(folder_to_build(tree, scratch.path() / "tree"));
        add_other_names(built.files, tree, modules);
        return built;
    };
    LocalBuild built = is_own_code(m_package)
                           ? build_own_code(m_context, tree, m_python_version, build_variables(), install_whole)
                           : install_whole();
    SecretFiles secrets(m_context.manifest);
    add_linked_files(secrets, tree);
    LeftOut left_out = passed_over(built.files, tree, modules);
    left_out.merge(remove_private(built.files, secrets, modules));
    const Json record =
        Json::object({{"inputs", inputs}, {"reads", tree.states_beyond(built.reads, false)}, {"left out", left_out}});
    replace_file(m_record, record.dump(), Durability::survives_kill);
    return std::move(built.files);
}

}  // namespace fatwood::pypi
