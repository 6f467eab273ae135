#include "check/steps/suggest.hpp"

#include <algorithm>
#include <map>

#include "check/nearby.hpp"
#include "check/steps/check_locked.hpp"
#include "check/verdict.hpp"
#include "source/maven/coordinate.hpp"
#include "source/maven/maven.hpp"

namespace fatwood {
namespace {

// Each try downloads a release and its dependencies.
constexpr size_t k_most_tries = 8;

class Search {
public:
    Search(Workspace& workspace, const Lock& lock, const LockedPackage& package)
        : m_workspace(workspace), m_lock(lock), m_package(package) {
        const auto [group, rest] = split_once(package.name, ':');
        const auto [artifact, classifier] = split_once(rest, ':');
        m_old_name = group + ":" + artifact;
        m_name = name_for_target(m_old_name, workspace.target());
        m_classifier = classifier.empty() ? "" : ":" + classifier;
    }

    // The fix to show, or nothing; either way, `tried` says what was turned down.
    std::optional<std::string> run(Strings& tried) {
        for (const std::string& version : candidates()) {
            const std::string coordinate = m_name + ":" + version + m_classifier;
            m_workspace.reporter().status("checking " + coordinate);
            const std::string objection = objection_to(coordinate);
            if (objection.empty()) {
                return fmt::format("Use {}, which passes this check on {}.", coordinate, m_workspace.target().name);
            }
            tried.push_back(fmt::format("{} ({})", version, objection));
        }
        return std::nullopt;
    }

    const std::string& name() const { return m_name; }

private:
    Strings candidates() const {
        Strings published;
        try {
            published = maven::versions(m_workspace.sources(), m_name);
        } catch (const Error& error) {
            if (error.code != "artifact-unresolved") throw;
        }
        Strings versions = nearby_versions(m_name, m_package.version, published, m_workspace.target());
        if (m_name == m_old_name) std::erase(versions, m_package.version);
        versions.resize(std::min(versions.size(), k_most_tries));
        return versions;
    }

    // The code of the first error that the environment would have because of `coordinate`; empty if it has none.
    std::string objection_to(const std::string& coordinate) {
        Manifest manifest = m_workspace.manifest();
        for (std::string& typed : manifest.maven.packages) {
            if (maven::parse_coordinate(typed, m_workspace.target()).name() == m_package.name) typed = coordinate;
        }
        Workspace changed = m_workspace.with(manifest, m_workspace.target());
        Lock trial = m_lock;
        try {
            trial.packages = maven::solve(changed.sources(), m_lock.of(Ecosystem::maven));
        } catch (const Error& error) {
            if (error.code.empty() || error.code == "repository-unreachable") throw;
            return error.code;
        }
        for (const Finding& finding : check_locked(m_workspace, trial, {})) {
            if (finding.severity != Severity::error || is_allowed(finding, manifest.allowed_findings)) continue;
            // Another package's error is not this release's fault.
            const LockedPackage* culprit = package_to_replace(finding, trial);
            if (culprit == nullptr || culprit->name == m_name + m_classifier) return finding.code;
        }
        return "";
    }

    Workspace& m_workspace;
    const Lock& m_lock;
    const LockedPackage& m_package;
    std::string m_old_name, m_name, m_classifier;
};

}  // namespace

const LockedPackage* package_to_replace(const Finding& finding, const Lock& lock) {
    std::vector<const LockedPackage*> dependents{lock.find(Ecosystem::maven, finding.subject)};
    if (dependents.front() == nullptr) return nullptr;
    for (size_t next = 0; next < dependents.size(); ++next) {
        const LockedPackage* package = dependents[next];
        if (package->requested) return maven::is_local(*package) ? nullptr : package;
        for (const LockedPackage& other : lock.packages) {
            if (contains(other.dependencies, package->key()) && std::ranges::count(dependents, &other) == 0) {
                dependents.push_back(&other);
            }
        }
    }
    return nullptr;
}

void add_suggestions(Workspace& workspace, const Lock& lock, Findings& findings) {
    std::map<const LockedPackage*, std::string> fixes;
    for (Finding& finding : findings) {
        const LockedPackage* package =
            finding.severity == Severity::error ? package_to_replace(finding, lock) : nullptr;
        if (package == nullptr) continue;
        if (!fixes.contains(package)) {
            Search search(workspace, lock, *package);
            Strings tried;
            fixes[package] = search.run(tried).value_or("");
            if (fixes[package].empty()) {
                finding.evidence.push_back(
                    tried.empty()
                        ? fmt::format("no other release of {} is published for this target", search.name())
                        : fmt::format("no nearby release of {} passes: {}", search.name(), join(tried, ", ")));
            }
        }
        if (!fixes[package].empty()) finding.fix = fixes[package];
    }
}

}  // namespace fatwood
