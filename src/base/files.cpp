#include "base/files.hpp"

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_temp_prefix = "fatwood-tmp-";

// An obtainable lock proves that the folder's owner died.
void remove_abandoned_folders(const fs::path& parent) {
    for (const fs::path& path : list_folder(parent)) {
        if (!path.filename().native().starts_with(k_temp_prefix)) continue;
        const File folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path);
        struct stat status{};
        if (folder && fstat(folder.descriptor(), &status) == 0 && status.st_uid == geteuid() &&
            flock(folder.descriptor(), LOCK_EX | LOCK_NB) == 0) {
            remove_tree(path);
        }
    }
}

}  // namespace

File& File::operator=(File&& other) noexcept {
    std::swap(m_descriptor, other.m_descriptor);
    std::swap(m_name, other.m_name);
    return *this;
}

File::~File() {
    if (m_descriptor >= 0) close(m_descriptor);
}

File File::open(const fs::path& path, int flags, mode_t mode) {
    const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, mode);
    if (descriptor < 0) throw system_error((flags & O_CREAT) != 0 ? "create" : "open", path);
    return {descriptor, path};
}

uint64_t File::size() const {
    struct stat status{};
    if (fstat(m_descriptor, &status) != 0) throw system_error("inspect", m_name);
    return static_cast<uint64_t>(status.st_size);
}

size_t File::read_some(std::span<char> buffer) const {
    const ssize_t count = TEMP_FAILURE_RETRY(read(m_descriptor, buffer.data(), buffer.size()));
    if (count < 0) throw system_error("read", m_name);
    return static_cast<size_t>(count);
}

std::string File::read_to_end(uint64_t limit) const {
    std::string content;
    content.reserve(std::min(size(), limit));
    std::array<char, 1 << 16> buffer;
    while (const size_t count = read_some(buffer)) {
        if (content.size() + count > limit)
            throw Error("{} is larger than the limit of {}", m_name, human_bytes(limit));
        content.append(buffer.data(), count);
    }
    return content;
}

void File::read_at(std::span<char> buffer, uint64_t offset) const {
    while (!buffer.empty()) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(pread(m_descriptor, buffer.data(), buffer.size(), static_cast<off_t>(offset)));
        if (count < 0) throw system_error("read", m_name);
        if (count == 0) throw Error("{} ends early", m_name);
        buffer = buffer.subspan(static_cast<size_t>(count));
        offset += static_cast<uint64_t>(count);
    }
}

void File::write(std::string_view data) const {
    while (!data.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(::write(m_descriptor, data.data(), data.size()));
        if (count < 0) throw system_error("write", m_name);
        data.remove_prefix(static_cast<size_t>(count));
    }
}

void File::write_at(std::string_view data, uint64_t offset) const {
    // A larger write makes the kernel take whole free blocks of memory, which a virtual machine has often handed back
    // to its host. Getting them again measured several times as long as the write.
    constexpr size_t k_largest_write = size_t{64} << 10;
    while (!data.empty()) {
        const size_t size = std::min(data.size(), k_largest_write);
        const ssize_t count = TEMP_FAILURE_RETRY(pwrite(m_descriptor, data.data(), size, static_cast<off_t>(offset)));
        if (count < 0) throw system_error("write", m_name);
        data.remove_prefix(static_cast<size_t>(count));
        offset += static_cast<uint64_t>(count);
    }
}

void File::sync() const {
    // Some network and FUSE file systems cannot sync a folder.
    if (fsync(m_descriptor) != 0 && errno != EINVAL) throw system_error("sync", m_name);
}

MappedFile::MappedFile(const fs::path& path) {
    const File file = File::open(path);
    const size_t size = file.size();
    if (size == 0) return;
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
    if (start == MAP_FAILED) throw system_error("map", path);
    m_bytes = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
    if (!m_bytes.empty()) munmap(const_cast<char*>(m_bytes.data()), m_bytes.size());
}

TempDir::TempDir(const fs::path& parent) {
    fs::create_directories(parent);
    remove_abandoned_folders(parent);
    // Another process may take the new folder for abandoned in the moment before it is locked.
    do {
        std::string pattern = (parent / k_temp_prefix).native() + "XXXXXX";
        if (mkdtemp(pattern.data()) == nullptr) throw system_error("create a folder in", parent);
        m_path = pattern;
        m_in_use = File(::open(pattern.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), pattern);
        flock(m_in_use.descriptor(), LOCK_SH);
    } while (!fs::exists(m_path));
}

TempDir::~TempDir() {
    remove_tree(m_path);
}

File lock_file(const fs::path& path) {
    fs::create_directories(path.parent_path());
    File file = File::open(path, O_RDWR | O_CREAT);
    if (flock(file.descriptor(), LOCK_EX) != 0) throw system_error("lock", path);
    return file;
}

std::string read_file(const fs::path& path, uint64_t limit) {
    return File::open(path).read_to_end(limit);
}

std::optional<std::string> read_file_if_present(const fs::path& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) return File(descriptor, path).read_to_end(k_largest_whole_file);
    if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
    throw system_error("open", path);
}

std::string read_text_file(const fs::path& path) {
    const std::string content = read_file(path, 16'000'000);
    if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) {
        throw Error("{} is saved as UTF-16", path).with_hint("save it as UTF-8").as_usage();
    }
    return normalise_text(content);
}

void write_file(const fs::path& path, std::string_view content, mode_t mode) {
    File::open(path, O_WRONLY | O_CREAT | O_TRUNC, mode).write(content);
}

void replace_file(const fs::path& path, std::string_view content, Durability durability, mode_t mode) {
    const fs::path parent = fs::absolute(path).parent_path();
    fs::create_directories(parent);
    const fs::path draft = parent / fmt::format(".{}.{}.tmp", path.filename(), gettid());
    try {
        unlink(draft.c_str());
        const File file = File::open(draft, O_WRONLY | O_CREAT | O_EXCL, mode);
        file.write(content);
        if (durability == Durability::survives_power_loss) file.sync();
        if (rename(draft.c_str(), path.c_str()) != 0) throw system_error("replace", path);
    } catch (const Error&) {
        unlink(draft.c_str());
        throw;
    }
    if (durability == Durability::survives_power_loss) File::open(parent).sync();
}

void remove_tree(const fs::path& path) noexcept {
    if (unlink(path.c_str()) == 0 || errno == ENOENT) return;
    // What is mounted there belongs to someone else.
    if (errno == EBUSY || rmdir(path.c_str()) == 0 || errno == EBUSY || errno == ENOTDIR) return;
    chmod(path.c_str(), 0700);
    for (const fs::path& child : list_folder(path)) remove_tree(child);
    rmdir(path.c_str());
}

std::vector<fs::path> list_folder(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code problem;
    for (fs::directory_iterator entry(folder, problem), end; entry != end; entry.increment(problem)) {
        paths.push_back(entry->path());
    }
    std::ranges::sort(paths);
    return paths;
}

bool is_contained_path(std::string_view path) {
    if (path.find('\0') != path.npos) return false;
    while (true) {
        const size_t slash = path.find('/');
        const std::string_view part = path.substr(0, slash);
        if (part.empty() || part == "." || part == "..") return false;
        if (slash == path.npos) return true;
        path.remove_prefix(slash + 1);
    }
}

void require_plain_path(const fs::path& path) {
    if (path.native().find_first_of(":,'\"`$\\\n") != std::string::npos)
        throw Error("{} holds a colon, comma, quote, dollar sign, backslash or newline", path);
}

}  // namespace fatwood
