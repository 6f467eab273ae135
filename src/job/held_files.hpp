#pragma once

#include "base/files.hpp"
#include "wire/environment.hpp"

// What a running job needs of the cache, which its user may delete at any time, is held in the job's own folder.
namespace fatwood {

// An environment's description and layers, laid out as the plugin serves them. The layers are links to files that this
// process keeps open, which costs no copy where the cache is on another file system.
class HeldEnvironment {
public:
    HeldEnvironment(const Environment& environment, const fs::path& cache, const fs::path& job_folder);

    const fs::path& description() const { return m_description; }
    // Serves the cache's present file of this layer. One that is missing there is missing here.
    void hold(const Digest& layer);

private:
    fs::path m_cached_layers, m_layers, m_description;
    std::map<Digest, File> m_open;
};

// One of the files that are linked into this program, such as the plugin's jar.
fs::path held_embedded(std::string_view name, const fs::path& cache, const fs::path& job_folder);

// The home of a Spark or a Java. One that fatwood fetched into the cache is hard-linked into the job's folder, where
// the file systems allow it. Any other stays where it is.
fs::path held_home(const fs::path& home, const fs::path& cache, const fs::path& job_folder);

}  // namespace fatwood
