#include "build/bytecode.hpp"

#include <algorithm>
#include <atomic>
#include <sstream>

#include "base/embedded.hpp"
#include "base/files.hpp"
#include "os/parallel.hpp"
#include "os/process.hpp"

namespace fatwood {
namespace {

// What marshal writes depends on what the interpreter compiled before. So each batch gets a fresh interpreter, and
// its bounds depend on its own package alone.
constexpr size_t k_files_in_batch = 150;

struct Batch {
    StagedPackage* package = nullptr;
    std::string jobs;
    std::vector<LayerInput> outputs;
};

std::string bytecode_path(const fs::path& source, const std::string& python_version) {
    return fmt::format("{}/__pycache__/{}.cpython-{}.pyc", source.parent_path(), source.stem(),
                       replace_all(python_version, ".", ""));
}

bool is_regular(const LayerInput& file) {
    return file.kind == EntryKind::file || file.kind == EntryKind::executable;
}

// Takes the package's own bytecode out: what is still valid comes back with a new header.
void add_batches(StagedPackage& package, const std::string& python_version, std::vector<Batch>& batches) {
    const std::string library = fmt::format("lib/python{}/", python_version);
    std::map<std::string, const LayerInput*> sources;  // by the path of their bytecode
    std::map<std::string, fs::path> shipped;
    for (const LayerInput& file : package.files) {
        if (!is_regular(file) || !file.path.starts_with(library)) continue;
        if (file.path.ends_with(".py")) sources[bytecode_path(file.path, python_version)] = &file;
        if (file.path.ends_with(".pyc") && file.relocation == Relocation::none) shipped[file.path] = file.source;
    }
    size_t count = 0;
    for (const auto& [path, source] : sources) {
        if (source->relocation != Relocation::none || source->source.empty()) continue;
        if (count++ % k_files_in_batch == 0) batches.push_back({.package = &package});
        Batch& batch = batches.back();
        batch.jobs += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', source->source, source->path, shipped[path]);
        batch.outputs.push_back({.path = path});
    }
    std::erase_if(package.files, [&](const LayerInput& file) { return sources.contains(file.path); });
}

}  // namespace

void add_bytecode(std::vector<StagedPackage>& packages, const fs::path& python, const std::string& python_version,
                  const fs::path& scratch, Reporter& reporter) {
    std::vector<Batch> batches;
    for (StagedPackage& package : packages) add_batches(package, python_version, batches);

    const std::string script(embedded_file("python/compile_bytecode.py"));
    std::atomic<size_t> done = 0;
    parallel_for(batches.size(), [&](size_t i) {
        Batch& batch = batches[i];
        // One file a batch: making and deleting a file for each module can take longer than compiling it.
        const fs::path output = scratch / fmt::format("bytecode-{}", i);
        std::istringstream sizes(run_checked({.arguments = {python, "-sS", "-Wignore", "-c", script, output},
                                              .variables = StringMap{{"PYTHONHASHSEED", "0"}},
                                              .folder = scratch,
                                              .input = std::move(batch.jobs)},
                                             "compile Python bytecode"));
        ByteRange range{};
        for (LayerInput& module : batch.outputs) {
            range.offset += range.size;
            sizes >> range.size;
            module.source = output;
            module.range = range;
        }
        std::erase_if(batch.outputs, [](const LayerInput& module) { return module.range->size == 0; });
        reporter.progress("Compiling bytecode", ++done, batches.size(), Unit::items);
    });
    for (Batch& batch : batches) std::ranges::move(batch.outputs, std::back_inserter(batch.package->files));
}

}  // namespace fatwood
