#pragma once

#include <optional>

#include "base/reporter.hpp"
#include "source/source.hpp"
#include "wire/finding.hpp"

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
    using ShowFindings = std::function<void(const Findings&)>;

    Workspace(Options options, Reporter& reporter, ShowFindings show)
        : m_options(std::move(options)), m_reporter(reporter), m_show(std::move(show)) {}

    const Options& options() const { return m_options; }
    Reporter& reporter() const { return m_reporter; }
    void show(const Findings& findings) const { m_show(findings); }
    // FATWOOD_CACHE, else the XDG cache folder. No other user can read what is kept in it.
    fs::path cache() const;

    // As --manifest does.
    void use_manifest(const fs::path& path) { m_options.manifest = path; }
    bool has_manifest();
    // An empty one, with no path, where there is none.
    const Manifest& manifest();
    // The same, but having none is an error.
    const Manifest& require_manifest();

    const Target& target();

    // A copy with another manifest, whose own target it has unless one is given.
    Workspace with(Manifest manifest, std::optional<Target> target = std::nullopt) const;

    SourceContext sources();

private:
    Options m_options;
    Reporter& m_reporter;
    ShowFindings m_show;
    std::optional<Manifest> m_manifest;
    std::optional<Target> m_target;
};

}  // namespace fatwood
