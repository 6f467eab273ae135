#pragma once

#include "source/private_files.hpp"
#include "source/watched_run.hpp"

namespace fatwood::pypi {

// A local package's folder, seen through its links. Paths are relative to it. What tools leave behind is not looked
// into: virtual environments, the cache, folders such as target/ at the top, and hidden folders outside the code.
struct LocalTree {
    fs::path folder;
    StringMap files;    // with their states
    StringMap folders;  // with what tells one from another, so that two names for one folder show
    LeftOut left_out;   // what lies among the code, and cannot be shipped

    // An archive is a tree of one file. Links among the code that lead in a circle are an Error.
    LocalTree(fs::path path, const fs::path& cache);

    // What a build took that `files` does not tell of; with `also_opened`, those of `files` that it opened too.
    FileStates states_beyond(const Reads& reads, bool also_opened) const;
};

// What a build made of a local package.
struct LocalBuild {
    std::vector<LayerInput> files;
    Reads reads;
};

}  // namespace fatwood::pypi
