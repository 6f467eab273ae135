#pragma once

#include "base/digest.hpp"
#include "base/files.hpp"
#include "base/reporter.hpp"
#include "layer/index.hpp"

namespace fatwood {

inline constexpr uint64_t k_default_store_limit = 20'000'000'000;

// A job's own choices. Each is empty where it made none; the variable of the same meaning then counts.
struct StoreSettings {
    std::string path;   // spark.fatwood.store, FATWOOD_STORE
    std::string limit;  // spark.fatwood.store.limit, FATWOOD_STORE_LIMIT
};

// "500MB", "20g", "1048576".
uint64_t parse_size(std::string_view text);

enum class Sharing { shared, exclusive };

// A set of kernel locks, each named by a string, that end with this object or its process.
class StoreLocks {
public:
    explicit StoreLocks(const fs::path& file) : m_file(File::open(file, O_RDWR | O_CREAT, 0600)) {}
    void take(std::string_view name, Sharing sharing) const;
    bool try_take(std::string_view name, Sharing sharing) const;
    void release(std::string_view name) const;
    // By anyone else.
    bool is_held(std::string_view name) const;

private:
    File m_file;
};

// A node's files and assembled trees, shared by all jobs of one user. docs/reference/formats.md has the layout.
class Store {
public:
    // The chosen place or, with a warning, the first default that is private, writable and executable. In a chosen
    // folder that others may write in, each user has a store of their own.
    static Store choose(const StoreSettings& settings, Reporter& reporter);
    // Exactly this place, or an Error.
    explicit Store(const fs::path& home, uint64_t limit = k_default_store_limit);

    const fs::path& home() const { return m_home; }
    uint64_t limit() const { return m_limit; }
    // True where it lies in a folder that Spark or YARN removes with the application.
    bool belongs_to_one_application() const;
    // Random and private, for names that are made from secrets.
    std::string salt() const;

    fs::path objects() const { return m_root / "objects"; }
    fs::path indexes() const { return m_root / "layers"; }
    fs::path trees() const { return m_root / "trees"; }
    fs::path scratch() const { return m_root / "tmp"; }
    fs::path damaged() const { return m_root / "damaged"; }
    fs::path boot_marker() const { return m_root / "boot"; }
    StoreLocks locks() const { return StoreLocks(m_root / "locks"); }

    // Nothing where the store lacks it, or its copy is damaged.
    std::optional<LayerIndex> read_index(const Digest& layer) const;

private:
    fs::path m_home, m_root;
    uint64_t m_limit;
};

// Held shared while files are placed, and exclusively while any are swept away.
inline constexpr std::string_view k_contents_lock = "contents";

// A file's name below Store::objects(). Hard links share their mode, so an executable is an object of its own.
std::string object_name(const Digest& content, EntryKind kind);

}  // namespace fatwood
