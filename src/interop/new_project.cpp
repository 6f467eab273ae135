#include "interop/new_project.hpp"

#include "base/files.hpp"
#include "interop/importers.hpp"
#include "interop/new_manifest.hpp"
#include "project/field.hpp"
#include "project/presets.hpp"
#include "workspace/target_choice.hpp"

namespace fatwood {
namespace {

void choose_runtime(TargetSpec& spec, const std::string& asked) {
    if (!asked.empty()) spec = {.runtime = asked, .arch = spec.arch};
    if (!spec.runtime.empty()) return;
    const Target found = choose_target({});
    const Target preset = preset_target(found.name);
    spec.runtime = found.name;
    if (spec.arch.empty() && found.arch != preset.arch) spec.arch = found.arch;
    if (found.scala != preset.scala) spec.scala = found.scala;
}

void write_new_files(const fs::path& folder, const StringMap& files) {
    std::vector<fs::path> written;
    try {
        for (const auto& [name, content] : files) {
            fs::create_directories((folder / name).parent_path());
            const File file = File::open(folder / name, O_WRONLY | O_CREAT | O_EXCL);
            written.push_back(folder / name);
            file.write(content);
        }
    } catch (const std::exception&) {
        for (const fs::path& path : written) remove_tree(path);
        throw;
    }
}

}  // namespace

Draft create_project(const fs::path& path, const Strings& files, const std::string& runtime) {
    if (fs::exists(fs::symlink_status(path))) {
        throw Error("{} is there already, and is never overwritten", shown_path(path))
            .with_hint("use `fatwood add`, or write another beside it with --manifest NAME and copy from that")
            .as_usage();
    }
    const std::string asked = runtime.empty() ? "" : preset_target(runtime).name;
    Draft draft(fs::absolute(path).lexically_normal());
    if (files.empty()) draft.python();
    for (const std::string& file : files) import_file(draft, file);
    choose_runtime(draft.manifest.target, asked);
    choose_python_version(draft, preset_target(draft.manifest.target.runtime).default_python);

    const std::string text = format_new_manifest(draft);
    try {
        parse_manifest(text, path);
    } catch (const Error& cause) {
        throw Error("what was imported makes no valid manifest: {}", cause.what()).with_hint(cause.hint).as_usage();
    }
    StringMap contents = draft.scripts;
    contents[draft.manifest.path.filename()] = text;
    write_new_files(draft.manifest.folder(), contents);
    return draft;
}

}  // namespace fatwood
