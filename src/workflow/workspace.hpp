#pragma once

#include <optional>

#include "base/reporter.hpp"
#include "source/source.hpp"

namespace fatwood {

// The global options.
struct Options {
    fs::path manifest;
    std::string profile;
    std::string published;  // --env
    bool locked = false;
    bool offline = false;
    bool no_check = false;
    bool json = false;
};

// What one command works on. Each part is found or read when it is first asked for.
class Workspace {
public:
    Workspace(Options options, Reporter& reporter) : m_options(std::move(options)), m_reporter(reporter) {}

    const Options& options() const { return m_options; }
    Reporter& reporter() const { return m_reporter; }
    // FATWOOD_CACHE, else the XDG cache folder. No other user can read what is kept in it.
    fs::path cache() const;

    // As --manifest does.
    void use_manifest(const fs::path& path) { m_options.manifest = path; }
    bool has_manifest();
    // An empty one, with no path, where there is none. Commands may add to it, as --packages does.
    Manifest& manifest();
    // The same, but having none is an error.
    Manifest& require_manifest();

    const Target& target();
    // Under --env, these stand in for the project's.
    void adopt(Manifest manifest, Target target);
    SourceContext sources();

private:
    Options m_options;
    Reporter& m_reporter;
    std::optional<Manifest> m_manifest;
    std::optional<Target> m_target;
};

}  // namespace fatwood
