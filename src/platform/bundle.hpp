#pragma once

#include "base/files.hpp"
#include "wire/environment.hpp"

namespace fatwood {

// One of the files that let an environment be assembled where there is no cache, source or registry.
struct BundleFile {
    std::string name;  // relative to the bundle's root; it never names two contents, so one that is there can stay
    fs::path source;
    bool is_private = false;  // its copies are for their owner alone
};

// Environments can share a root, and then share their layers.
struct Bundle {
    std::vector<BundleFile> layers;  // layers/ID.layer
    BundleFile node;                 // programs/HASH/fatwood-node
    BundleFile plugin;               // programs/HASH/fatwood-plugin.jar
    // environments/ID.json. It is private where a layer is, as an executor that cannot read it turns to the driver.
    BundleFile description;

    // In the order to write them: the description comes last, so that whoever finds it finds the rest.
    std::vector<BundleFile> files() const;
};

std::string layer_name(const Digest& layer);
std::string description_name(const Digest& environment);
// One of the files that are linked into fatwood.
BundleFile program_file(const fs::path& cache, const std::string& name);

// A bundle holds this machine's fatwood-node, so it serves no other CPU.
void require_own_cpu(const std::string& arch);

// The environment must be built and leased.
Bundle bundle_of(const fs::path& cache, const Environment& environment);

}  // namespace fatwood
