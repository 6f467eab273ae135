#include "workspace/workspace.hpp"

#include "base/files.hpp"
#include "os/process.hpp"
#include "workspace/cache_folder.hpp"
#include "workspace/target_choice.hpp"
#include "workspace/target_spark.hpp"

namespace fatwood {
namespace {

Error no_manifest() {
    return Error("there is no fatwood.toml in {} or above it", fs::current_path())
        .with_hint("run `fatwood init` to write one, or name one with --manifest")
        .as_usage();
}

fs::path choose_cache() {
    if (const std::string chosen = variable("FATWOOD_CACHE"); !chosen.empty()) return fs::absolute(chosen);
    if (const fs::path xdg = variable("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "fatwood";
    if (const fs::path home = variable("HOME"); home.is_absolute()) return home / ".cache" / "fatwood";
    throw Error("there is no place for the cache, as HOME is not set").with_hint("set FATWOOD_CACHE to a folder");
}

}  // namespace

fs::path Workspace::cache() const {
    fs::path folder = choose_cache();
    try {
        require_plain_path(folder);
    } catch (Error& error) {
        throw error.at("the cache").with_hint("set FATWOOD_CACHE to another folder");
    }
    return open_cache(folder);
}

bool Workspace::has_manifest() {
    return !manifest().path.empty();
}

const Manifest& Workspace::manifest() {
    if (m_manifest) return *m_manifest;
    if (!m_options.published.empty()) return m_manifest.emplace();
    std::optional<fs::path> path = m_options.manifest;
    if (path->empty()) path = find_manifest(fs::current_path());
    if (!path && !m_options.profile.empty()) throw no_manifest();
    if (!path) return m_manifest.emplace();
    if (fs::is_directory(*path)) *path /= "fatwood.toml";
    if (!fs::exists(*path)) throw Error("there is no manifest at {}", *path).as_usage();
    return m_manifest.emplace(read_manifest(*path, m_options.profile));
}

const Manifest& Workspace::require_manifest() {
    if (!m_options.published.empty()) {
        throw Error("this command works on a manifest, and not on a published environment")
            .with_hint("--env goes with submit, run, doctor, logs, publish and export conf")
            .as_usage();
    }
    if (!has_manifest()) throw no_manifest();
    return manifest();
}

const Target& Workspace::target() {
    if (!m_target) m_target = choose_target(manifest());
    return *m_target;
}

Workspace Workspace::with(Manifest manifest, std::optional<Target> target) const {
    Workspace other(m_options, m_reporter, m_show);
    other.m_manifest = std::move(manifest);
    other.m_target = std::move(target);
    return other;
}

SourceContext Workspace::sources() {
    return {.manifest = manifest(),
            .target = target(),
            .cache = cache(),
            .network = m_options.offline ? Network::offline : Network::online,
            .reporter = m_reporter,
            .java = [this] { return any_java(*this); },
            .spark_jars = [this] { return spark_jars_for(*this); }};
}

}  // namespace fatwood
