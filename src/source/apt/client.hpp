#pragma once

#include "base/files.hpp"
#include "os/process.hpp"
#include "source/apt/control.hpp"
#include "source/source.hpp"

namespace fatwood::apt {

// "amd64" for "x86_64".
std::string debian_arch(const Target& target);

// Throws unless the target is known to run Debian or Ubuntu.
void require_debian_family(const Target& target);

// This machine's apt, with its sources, keys, proxies and credentials, but with lists and state of our own in the
// cache. It needs no root and changes nothing in the system. One process at a time uses that state.
class Client {
public:
    explicit Client(const SourceContext& context);

    // Fetches the package lists, unless offline. Throws where they are for another distribution than the target's.
    void update();

    void set_installed(const Records& installed) const;
    // Versions to choose while the archive has them.
    void set_preferred(const LockedPackages& packages) const;

    // Runs apt-get or apt-cache.
    Outcome call(const std::string& program, const Strings& arguments, const fs::path& folder = {}) const;

    // The packages that an answer of `simulate` would install.
    Records planned(const Outcome& simulation) const;
    Outcome simulate(const Strings& requests) const;

private:
    void write_configuration() const;
    void require_target_distribution() const;

    const SourceContext& m_context;
    fs::path m_state;
    File m_lock;
};

}  // namespace fatwood::apt
