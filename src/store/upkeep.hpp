#pragma once

#include <chrono>

#include "store/tree.hpp"

namespace fatwood {

struct TreeUsage {
    TreePaths paths;
    TreeRecord record;
    std::chrono::seconds idle;  // since a job last used it
    bool in_use;
};

struct StoreUsage {
    std::vector<TreeUsage> trees;  // least recently used first
    // Of the disk. Each layer counts once; files that several layers hold are stored once, so this errs on the high
    // side.
    uint64_t bytes() const;
};

StoreUsage measure_store(const Store& store);

// Removes the files that no tree needs. The caller holds k_contents_lock exclusively.
void sweep_store(const Store& store);

struct PruneRule {
    uint64_t limit;
    std::chrono::seconds longest_idle = std::chrono::seconds::max();
};

enum class Waiting { wait, give_up };

struct PruneReport {
    size_t trees = 0;
    uint64_t bytes = 0;
};

// Drops the least recently used trees until the rule holds, then the files that no tree needs. Spares trees in use.
// With `give_up`, does nothing where the store is within the limit or a tree is being unpacked.
PruneReport prune_store(const Store& store, const PruneRule& rule, Waiting waiting);

// Nothing is synced while a job waits. Instead, nothing from before the kernel started is trusted: the first job after
// a restart hashes the stored files, and trees are made again from those that are sound.
void recover_after_restart(const Store& store, Reporter& reporter);

}  // namespace fatwood
