#include <atomic>

#include "base/files.hpp"
#include "os/parallel.hpp"
#include "source/addresses.hpp"
#include "source/pypi/installed.hpp"
#include "source/pypi/local/inputs.hpp"
#include "source/pypi/local/package.hpp"
#include "source/pypi/project.hpp"
#include "source/pypi/pypi.hpp"
#include "source/pypi/requirement.hpp"
#include "source/pypi/uv.hpp"

namespace fatwood::pypi {
namespace {

// They mostly wait for the network.
constexpr size_t k_least_installs_at_once = 8;

std::string requirement_for(const SourceContext& context, const Lock& lock, const LockedPackage& package) {
    const std::string line =
        package.details.contains("kind")
            ? package.name + " @ " + location_of(context.manifest, package, given_addresses(context, lock))
            : package.name + "==" + package.version;
    return package.sha256.empty() ? line : line + " --hash=sha256:" + package.sha256;
}

void set_variables(StringMap& variables, const Manifest& manifest, const LockedPackage& package,
                   const fs::path& folder) {
    for (const PythonIndex& index : indexes_of(manifest)) {
        if (package.details.contains("kind") || label_of(index) != package.source) continue;
        variables["UV_INDEX"] = trim(index_entry(manifest, index) + " " + variables["UV_INDEX"]);
    }
    // For sdists. Our interpreter's own link command would write its place in the cache into each extension.
    variables.try_emplace("LDSHARED", value_or(variables, "CC", "cc") + " -shared");
    variables.try_emplace("LDCXXSHARED", value_or(variables, "CXX", "c++") + " -shared");
    variables.try_emplace("SOURCE_DATE_EPOCH", "315532800");
    if (!is_local(package)) return;
    // setuptools would litter the user's folder, and ship deleted modules from its old build/ there.
    write_file(folder / "setuptools.cfg",
               fmt::format("[build]\nbuild_base = {0}/build\n[egg_info]\negg_base = {0}\n", folder));
    variables["DIST_EXTRA_CONFIG"] = folder / "setuptools.cfg";
}

// Installs one package into a prefix of its own, as uv lets one overwrite another's files without a word.
class Installer {
public:
    Installer(const SourceContext& context, const StageRequest& request, const LockedPackage& package, fs::path python)
        : m_context(context),
          m_lock(request.lock),
          m_package(package),
          m_python(std::move(python)),
          m_python_version(request.lock.python),
          m_folder(request.scratch / ("pypi-" + Digest::of(package.name).hex().substr(0, 16))) {}

    LocalBuild build() {
        const fs::path cache = cache_folder(m_context) / "uv";
        const Outcome outcome = install(cache);
        // uv trusts what it has unpacked once.
        const bool is_suspect =
            outcome.ok() ? !is_local(m_package) && !is_whole() : contains(outcome.errors, "Failed to install");
        if (is_suspect) {
            install_afresh(outcome);
        } else {
            require(outcome);
        }
        return {portable_files(m_folder / "prefix", m_python, m_python_version), std::move(m_reads)};
    }

private:
    bool is_whole() const { return matches_its_record(m_folder / "prefix", m_python_version); }

    void require(const Outcome& outcome) const {
        if (outcome.ok()) return;
        throw uv_error(m_context, fmt::format("cannot install {} {}", m_package.name, m_package.version),
                       outcome.errors);
    }

    void install_afresh(const Outcome& first) {
        if (m_context.network == Network::offline) {
            throw Error("{} is damaged in the cache", m_package.name)
                .with_detail(public_text(first.errors))
                .with_hint("run once without --offline");
        }
        require(install(m_folder / "cache"));
        // Some wheels are published with a wrong RECORD.
        if (first.ok() && !is_whole()) return;
        m_context.reporter.warning(m_package.name + " was damaged in the cache, and has been fetched again");
        run(uv(m_context, {"cache", "clean", m_package.name}));
    }

    Outcome install(const fs::path& cache) {
        remove_tree(m_folder);
        fs::create_directories(m_folder);
        Command command =
            uv(m_context, {"pip", "install", "--quiet", "--no-deps", "--no-sources", "--requirements", "-", "--prefix",
                           m_folder / "prefix", "--python", m_python, "--python-platform",
                           platform_of(m_context.target), "--link-mode", "hardlink", "--cache-dir", cache});
        command.input = requirement_for(m_context, m_lock, m_package);
        if (!m_package.sha256.empty()) command.arguments.emplace_back("--require-hashes");
        if (is_local(m_package))
            command.arguments.insert(command.arguments.end(), {"--reinstall-package", m_package.name});
        set_variables(*command.variables, m_context.manifest, m_package, m_folder);
        command.variables->insert_or_assign("RUST_LOG", "uv_extract=warn");
        Outcome outcome = is_local(m_package) ? run_watched(m_context, command, m_python, m_reads) : run(command);
        refuse_skipped_files(outcome.errors);
        return outcome;
    }

    // uv leaves out a path that climbs out of the wheel, and says so only in its log, and only while unpacking.
    void refuse_skipped_files(std::string_view log) const {
        constexpr std::string_view k_notice = "Skipping unsafe file name: ";
        const size_t at = log.find(k_notice);
        if (at == log.npos) return;
        run(uv(m_context, {"cache", "clean", m_package.name}));
        throw Error("the path '{}' would lie outside the environment",
                    split_once(log.substr(at + k_notice.size()), '\n').first)
            .at(m_package.key());
    }

    const SourceContext& m_context;
    const Lock& m_lock;
    const LockedPackage& m_package;
    fs::path m_python;
    std::string m_python_version;
    fs::path m_folder;
    Reads m_reads;
};

}  // namespace

bool is_own_code(const LockedPackage& package) {
    return value_or(package.details, "kind") == "project";
}

bool is_local(const LockedPackage& package) {
    return is_own_code(package) || value_or(package.details, "kind") == "path";
}

std::string own_code_folder(const std::string& python_version) {
    return fmt::format("lib/python{}/site-project", python_version);
}

void report_left_out(const SourceContext& context, const Lock& lock) {
    for (const LockedPackage& package : lock.packages) {
        if (package.ecosystem == Ecosystem::pypi && is_local(package))
            LocalPackage(context, lock, package).report_left_out();
    }
}

std::optional<Digest> fingerprint(const SourceContext& context, const Lock& lock, const LockedPackage& package) {
    if (is_local(package)) return LocalPackage(context, lock, package).fingerprint();
    return digest_of_fields({package.name, package.sha256.empty() ? package.source : package.sha256,
                             value_or(package.details, "subdirectory")});
}

std::vector<StagedPackage> stage(const SourceContext& context, const StageRequest& request) {
    const LockedPackages& packages = request.packages;
    if (packages.empty()) return {};
    const fs::path python = request.python();
    const std::string& version = request.lock.python;
    const std::string task = "Fetching " + counted(packages.size(), "Python package");
    std::vector<StagedPackage> staged(packages.size());
    std::atomic<size_t> done = 0;
    context.reporter.progress(task, 0, packages.size(), Unit::items);
    const auto stage_one = [&](size_t i) {
        const auto install = [&](const LockedPackage& package) {
            return Installer(context, request, package, python).build();
        };
        const auto install_from = [&](const fs::path& path) {
            LockedPackage package = packages[i];
            package.source = path;
            return install(package);
        };
        staged[i].files = is_local(packages[i]) ? LocalPackage(context, request.lock, packages[i]).build(install_from)
                                                : install(packages[i]).files;
        for (LayerInput& file : staged[i].files) {
            if (is_own_code(packages[i]))
                file.path = replace_all(file.path, site_packages(version), own_code_folder(version));
        }
        context.reporter.progress(task, ++done, packages.size(), Unit::items);
    };
    parallel_for(packages.size(), stage_one, std::max(core_count(), k_least_installs_at_once));
    return staged;
}

}  // namespace fatwood::pypi
