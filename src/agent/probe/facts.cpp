#include "agent/probe/facts.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <set>

#include "machine/system.hpp"
#include "setup/scripts/record.hpp"
#include "store/verify.hpp"

namespace fatwood {
namespace {

class Warnings : public Reporter {
public:
    void warning(const std::string& message) override { text = message; }
    std::string text;
};

// Native code that was built for wider instructions ends with "Illegal instruction".
std::string widest_vectors() {
    const std::string cpus = read_file_if_present("/proc/cpuinfo").value_or("");
    for (const char* flag : {"avx512f", "avx2", "avx", "sse4_2", "sve", "asimd"}) {
        if (contains(cpus, fmt::format(" {} ", flag))) return flag;
    }
    return "";
}

void add_gpus(const Site& site, StringMap& facts) {
    const auto tool = find_program("nvidia-smi", variable("PATH") + ":/usr/bin:/usr/local/nvidia/bin");
    if (!tool) return;
    const Outcome listed = site.run({*tool, "--query-gpu=name", "--format=csv,noheader"});
    if (!listed.ok()) {
        facts["gpu_problem"] =
            listed.timed_out ? "it does not answer" : last_lines(trim(listed.output + listed.errors), 3);
        return;
    }
    std::map<std::string, int> counts;
    for (const std::string& name : split_lines(trim(listed.output))) ++counts[name];
    Strings kinds;
    for (const auto& [name, count] : counts) kinds.push_back(fmt::format("{} x {}", count, name));
    const GpuDriver driver = gpu_driver();
    facts.insert({{"gpus", join(kinds, ", ")}, {"gpu_driver", driver.version}, {"cuda", driver.cuda}});
}

void add_free_space(const std::string& place, const fs::path& folder, NodeReport& report) {
    std::error_code unknown;
    const fs::space_info space = fs::space(folder, unknown);
    if (!unknown) report.free_bytes[place] = space.available;
}

// The user's own code is a tree whose links lead into the one that holds the packages.
std::set<std::string> trees_behind(const fs::path& prefix) {
    const std::string trees = prefix.parent_path() / "";
    std::set<std::string> names{prefix.filename()};
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(prefix, fs::directory_options::skip_permission_denied)) {
        const std::string target = entry.is_symlink() ? fs::read_symlink(entry) : "";
        if (target.starts_with(trees)) names.insert(split_once(target.substr(trees.size()), '/').first);
    }
    return names;
}

void prove_environment(const Site& site, const Store& store, NodeReport& report) {
    const std::string prefix = value_or(site.variables(), "FATWOOD_PREFIX");
    if (prefix.empty()) return;
    std::set<std::string> lacking(site.request().layers.begin(), site.request().layers.end());
    std::set<std::string> damaged;
    for (const std::string& name : trees_behind(prefix)) {
        const TreePaths tree(store, name);
        for (const LayerRef& layer : read_tree_record(tree).layers) lacking.erase(layer.id.hex());
        for (const std::string& id : read_script_record(tree).value_or(ScriptRecord()).loose.layers) lacking.erase(id);
        for (const std::string& package : damaged_packages(store, tree)) damaged.insert(package);
    }
    report.damaged_packages.assign(damaged.begin(), damaged.end());
    if (lacking.empty()) report.environment_id = value_or(site.variables(), "FATWOOD_ENVIRONMENT");
}

}  // namespace

void add_machine_facts(const Site& site, const StringMap& jvm, NodeReport& report) {
    utsname system{};
    uname(&system);
    const std::string user = value_or(jvm, "user.name");
    report.facts.insert({{"user", user == "?" ? fmt::format("uid {}", geteuid()) : user},
                         {"os", own_os()},
                         {"kernel", system.release},
                         {"cpu", own_arch()},
                         {"vector", widest_vectors()},
                         {"glibc", own_glibc()},
                         {"java", value_or(jvm, "java.version")},
                         {"java_home", value_or(jvm, "java.home")},
                         {"spark", value_or(jvm, "spark.version")},
                         {"scala", value_or(jvm, "scala.version")},
                         {"jvm_path", variable("PATH")},
                         {"jvm_library_path", variable("LD_LIBRARY_PATH")}});
    add_gpus(site, report.facts);
    add_free_space("work", value_or(jvm, "files", "."), report);
}

void add_store_facts(const Site& site, const StringMap& jvm, NodeReport& report) {
    try {
        Warnings warnings;
        const Store store =
            Store::choose({value_or(jvm, "spark.fatwood.store"), value_or(jvm, "spark.fatwood.store.limit")}, warnings);
        report.facts.insert({{"store", store.home()}, {"store_problem", warnings.text}});
        add_free_space("store", store.home(), report);
        if (!site.request().environment_id.empty()) prove_environment(site, store, report);
    } catch (const Error& error) {
        report.facts["store_problem"] = error.full_text();
    }
}

}  // namespace fatwood
