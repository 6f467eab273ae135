#pragma once

#include <fcntl.h>
#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace fatwood {

// An owned descriptor, closed on exec. Every failure throws with the file's name.
class File {
public:
    File() = default;
    File(int descriptor, std::string name) : m_descriptor(descriptor), m_name(std::move(name)) {}
    File(File&& other) noexcept { *this = std::move(other); }
    File& operator=(File&& other) noexcept;
    ~File();

    static File open(const fs::path& path, int flags = O_RDONLY, mode_t mode = 0644);

    int descriptor() const { return m_descriptor; }
    const std::string& name() const { return m_name; }
    explicit operator bool() const { return m_descriptor >= 0; }

    uint64_t size() const;
    size_t read_some(std::span<char> buffer) const;  // 0 at the end
    std::string read_to_end(uint64_t limit) const;
    void read_at(std::span<char> buffer, uint64_t offset) const;  // fills it, or throws
    void write(std::string_view data) const;
    void write_at(std::string_view data, uint64_t offset) const;
    void sync() const;

private:
    int m_descriptor = -1;
    std::string m_name;
};

// A whole file, mapped read-only.
class MappedFile {
public:
    explicit MappedFile(const fs::path& path);
    MappedFile(MappedFile&& other) noexcept : m_bytes(std::exchange(other.m_bytes, {})) {}
    ~MappedFile();
    std::string_view bytes() const { return m_bytes; }

private:
    std::string_view m_bytes;
};

// A private folder inside `parent`, removed with its owner. Folders that killed processes left there are removed too.
class TempDir {
public:
    explicit TempDir(const fs::path& parent);
    TempDir(const TempDir&) = delete;
    ~TempDir();
    const fs::path& path() const { return m_path; }

private:
    fs::path m_path;
    File m_in_use;
};

// Waits for an exclusive kernel lock on `path`, which it creates. The lock lasts as long as the result.
[[nodiscard]] File lock_file(const fs::path& path);

inline constexpr uint64_t k_largest_whole_file = uint64_t{1} << 30;
std::string read_file(const fs::path& path, uint64_t limit = k_largest_whole_file);
std::optional<std::string> read_file_if_present(const fs::path& path);
// For files that people type: at most 16 MB, with no byte order mark and no CRLF.
std::string read_text_file(const fs::path& path);

void write_file(const fs::path& path, std::string_view content, mode_t mode = 0644);

enum class Durability { survives_kill, survives_power_loss };
// Readers see the old content or the new, never a part. Creates the parent folders.
void replace_file(const fs::path& path, std::string_view content,
                  Durability durability = Durability::survives_power_loss, mode_t mode = 0644);

// Removes what it can, read-only folders included.
void remove_tree(const fs::path& path) noexcept;
// Sorted; empty where there is no such folder.
std::vector<fs::path> list_folder(const fs::path& folder);
// Relative, with no empty, "." or ".." part.
bool is_contained_path(std::string_view path);

// For a folder whose path is written into search paths, Spark's lists, and packages' scripts between quotes.
void require_plain_path(const fs::path& path);

}  // namespace fatwood
