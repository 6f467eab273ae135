#include "job/kernel/driver.hpp"

#include "base/embedded.hpp"
#include "base/files.hpp"
#include "os/process.hpp"
#include "wire/names.hpp"
#include "workspace/locking.hpp"

namespace fatwood {
namespace {

// The packages that the kernel has imported, and of which `folders` hold other source. Python keeps what it has.
Strings outdated_imports(const StringMap& files_by_module, const Strings& folders) {
    std::set<std::string> packages;
    for (const auto& [module, file] : files_by_module) {
        const std::string package = split_once(module, '.').first;
        if (!file.ends_with(".py") || packages.contains(package)) continue;
        const std::string name =
            replace_all(module, ".", "/") + (file.ends_with("/__init__.py") ? "/__init__.py" : ".py");
        for (const fs::path folder : folders) {
            std::error_code not_there;
            if (!fs::is_regular_file(folder / name, not_there)) continue;
            if (!fs::is_regular_file(file, not_there) || read_file(folder / name) != read_file(file))
                packages.insert(package);
            break;
        }
    }
    return {packages.begin(), packages.end()};
}

Json changed_variables(const StringMap& activated) {
    const StringMap before = current_variables();
    Json changes = Json::object();
    for (const auto& [name, value] : activated) {
        if (!before.contains(name) || before.at(name) != value) changes.set(name, value);
    }
    return changes;
}

}  // namespace

void require_kernels_python(Workspace& workspace, const Kernel& kernel) {
    const fs::path manifest = workspace.require_manifest().path;
    const std::string& executable = kernel.facts["executable"].text();
    const Lock lock = ensure_lock(workspace);
    const std::string locked = version_prefix(lock.python, 2);
    const std::string& own = kernel.facts["python"].text();
    if (!locked.empty() && locked != own) {
        throw Error(
            "this process runs Python {} and the environment has Python {}, but Spark needs one version on the "
            "driver and the executors",
            own, locked)
            .with_code("python-version-mismatch")
            .with_detail("this process is " + executable)
            .with_hint(fmt::format("set version = \"{}\" under [python] in {}, or use a kernel of Python {}", own,
                                   manifest, locked));
    }
    // On this machine, "the nodes' own Python" is the kernel's.
    setenv("PYSPARK_PYTHON", executable.c_str(), 1);
}

void activate_kernel(Workspace& workspace, const Kernel& kernel, const Environment& environment, const fs::path& prefix,
                     const StringMap& activated) {
    const std::string& version = kernel.facts["python"].text();
    Strings path;
    for (const std::string& entry : environment.python_path) {
        if (entry != site_hook_folder(version)) path.push_back(prefix / entry);
    }
    Strings sites;
    if (!environment.python.empty()) sites.push_back(prefix / fmt::format("lib/python{}/site-packages", version));
    kernel.call("activate", Json::object({{"path", path},
                                          {"sites", sites},
                                          {"variables", changed_variables(activated)},
                                          {"hooks", embedded_file("driver/sitecustomize.py")}}));

    path.insert(path.end(), sites.begin(), sites.end());
    const Strings outdated = outdated_imports(kernel.facts["modules"].string_map(), path);
    if (outdated.empty()) return;
    workspace.reporter().warning(fmt::format(
        "this process has already imported another version of {}, and keeps it; the executors have the manifest's. "
        "To have the same here, restart the kernel and call fatwood before the import",
        join(outdated, ", ")));
}

}  // namespace fatwood
