#pragma once

#include "release/release.hpp"

namespace fatwood {

// The files that let an environment be assembled where there is no cache, source or registry. Environments can share a
// repository, and then share their layers.
struct Bundle {
    std::vector<NamedFile> layers;    // layers/ID.layer
    std::vector<NamedFile> programs;  // programs/HASH/NAME, with fatwood-node first
    // environments/ID.json. It is private where a layer is, as an executor that cannot read it turns to the driver.
    NamedFile description;
    // What leads to the rest: a record, a script or a marker. It may have no name.
    std::string entry_name, entry_text;

    // For one with the plugin.
    PublishedFiles files() const { return {description.name, programs[0].name, programs[1].name, programs[2].name}; }
};

std::string layer_name(const Digest& layer);
std::string description_name(const Digest& environment);
// One of the files that are linked into fatwood.
NamedFile program_file(const fs::path& cache, const std::string& name);

// A bundle holds this machine's fatwood-node, so it serves no other CPU.
void require_own_cpu(const std::string& arch);

enum class Plugin { without, with };
Bundle bundle_of(Release& release, const fs::path& cache, Plugin plugin);

struct Pushed {
    std::string root;
    Strings new_files;
    uint64_t new_bytes = 0;
    size_t layers = 0, new_layers = 0;
    uint64_t new_layer_bytes = 0;

    // "2 of 5 layers (3 MB) to hdfs://..."
    std::string summary() const;
};

// Copies what the destination lacks, in such an order that whoever finds the entry or the description finds the rest.
Pushed push(const Bundle& bundle, Destination& destination, const fs::path& cache);

}  // namespace fatwood
