#include "repository/folder.hpp"

#include "os/signals.hpp"

namespace fatwood {
namespace {

// Only a private copy can be written to, which tells it from one that a strict umask has closed.
constexpr mode_t k_private = 0600;

bool will_do(const fs::path& copy, const NamedFile& file) {
    return fs::is_regular_file(copy) && fs::file_size(copy) == fs::file_size(file.source) &&
           (file.is_private || fs::status(copy).permissions() != fs::perms{k_private});
}

// Whatever mode the cache's own copy has, as other users run the jobs.
mode_t mode_for(const NamedFile& file) {
    if (file.is_private) return k_private;
    return fs::path(file.name).has_extension() && !file.name.ends_with(".sh") ? 0444 : 0555;
}

void copy_content(const fs::path& from, const File& to) {
    to.write(MappedFile(from).bytes());
}

}  // namespace

Transfer FolderRepository::put(const Batches& batches) {
    if (fs::exists(m_root) && !fs::is_directory(m_root)) throw Error("{} is not a folder", m_root).as_usage();
    Transfer transfer{m_root};
    std::optional<TempDir> scratch;
    for (const std::vector<NamedFile>& batch : batches) {
        std::set<fs::path> changed_folders;
        for (const NamedFile& file : batch) {
            const fs::path target = m_root / file.name;
            if (will_do(target, file)) continue;
            throw_if_interrupted();
            if (!scratch) scratch.emplace(m_root / ".partial");
            const fs::path partial = scratch->path() / "file";
            const File copy = File::open(partial, O_WRONLY | O_CREAT | O_EXCL, mode_for(file));
            copy_content(file.source, copy);
            copy.sync();
            fs::create_directories(target.parent_path());
            fs::rename(partial, target);
            changed_folders.insert({target.parent_path(), m_root});
            transfer.copied.push_back(file.name);
        }
        for (const fs::path& folder : changed_folders) File::open(folder).sync();
    }
    return transfer;
}

Transfer FolderRepository::get(const std::vector<NamedFile>& files) {
    Transfer transfer{m_root};
    for (const NamedFile& file : files) {
        throw_if_interrupted();
        if (!fs::is_regular_file(m_root / file.name)) continue;
        copy_content(m_root / file.name, File::open(file.source, O_WRONLY | O_CREAT | O_TRUNC));
        transfer.copied.push_back(file.name);
    }
    return transfer;
}

std::unique_ptr<Repository> open_folder(const std::string& address, const Access& /*access*/) {
    return is_folder_address(address) ? std::make_unique<FolderRepository>(address) : nullptr;
}

}  // namespace fatwood
