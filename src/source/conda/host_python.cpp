#include <gnu/libc-version.h>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "machine/system.hpp"
#include "os/signals.hpp"
#include "source/conda/conda.hpp"
#include "source/conda/micromamba.hpp"

namespace fatwood::conda {
namespace {

LockedPackages solve_for_this_machine(const SourceContext& context, const std::string& version) {
    const Target here{.name = "this machine", .arch = own_arch(), .glibc = gnu_get_libc_version()};
    const SourceContext local{context.manifest, here, context.cache, context.network, context.reporter};
    return solve(local, {}, {.channels = context.manifest.conda.channels, .specs = {"python " + version + ".*"}});
}

// Binaries keep their placeholders: Python finds its prefix from its own path, and its libraries relative to it.
void install(const LayerInput& file, const fs::path& draft, const fs::path& prefix) {
    const fs::path path = draft / file.path;
    fs::create_directories(file.kind == EntryKind::folder ? path : path.parent_path());
    if (fs::exists(fs::symlink_status(path))) return;
    if (file.kind == EntryKind::symlink) {
        fs::create_symlink(file.content, path);
    } else if (file.relocation == Relocation::text) {
        const std::string text = file.source.empty() ? file.content : read_file(file.source);
        write_file(path, replace_all(text, file.placeholder, prefix.native()), 0755);
    } else {
        fs::copy_file(file.source, path);
        // The standard library's bytecode is valid only for these times.
        fs::last_write_time(path, fs::last_write_time(file.source));
    }
}

// It compiles and builds, and so needs no manuals, terminal descriptions or time zones.
bool is_needed(const LayerInput& file) {
    return !file.path.starts_with("share/") && !file.path.starts_with("man/");
}

bool works(const fs::path& python) {
    try {
        return run({.arguments = {python, "-sS", "-c", "import os, zlib; print(os.sep)"}, .variables = StringMap()})
                   .output == "/\n";
    } catch (const Error&) {
        throw_if_interrupted();
        return false;
    }
}

}  // namespace

fs::path host_python(const SourceContext& context, const Lock& lock) {
    // The locked interpreter itself, where it can run here, saves a download and gives everyone the same bytecode.
    const LockedPackage* locked = lock.find(Ecosystem::conda, "python");
    const bool runs_here = locked != nullptr && context.target.arch == own_arch();
    const std::string name =
        runs_here ? lock.python + "-" + Digest::from_hex(locked->sha256).hex().substr(0, 16) : lock.python;
    const fs::path prefix = cache_folder(context) / "python" / name;
    fs::path python = prefix / "bin" / ("python" + lock.python);
    if (works(python)) return python;

    const LockedPackages packages =
        runs_here ? needed_by(lock.of(Ecosystem::conda), {"python"}) : solve_for_this_machine(context, lock.python);
    const TempDir scratch(cache_folder(context));
    const fs::path draft = scratch.path() / "python";
    const std::vector<StagedPackage> staged = stage(context, {.lock = lock, .packages = packages});
    // Links come last, so that nothing is written through one.
    for (const bool links : {false, true}) {
        for (const StagedPackage& package : staged) {
            for (const LayerInput& file : package.files) {
                if (is_needed(file) && links == (file.kind == EntryKind::symlink)) install(file, draft, prefix);
            }
        }
    }
    const File only_writer = lock_file(prefix.parent_path() / "in-use");
    if (works(python)) return python;
    remove_tree(prefix);
    fs::rename(draft, prefix);
    if (!works(python)) throw Error("conda's Python {} does not run on this machine", lock.python).with_detail(python);
    return python;
}

}  // namespace fatwood::conda
