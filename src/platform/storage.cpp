#include "platform/storage.hpp"

#include <re2/re2.h>

#include "base/signals.hpp"
#include "base/url.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

std::string folder_address(const fs::path& folder) {
    if (*folder.begin() == "~")
        throw Error("the shell did not expand the ~ in '{}'", folder).with_hint("write $HOME instead").as_usage();
    const fs::path path = (fs::absolute(folder) / "").lexically_normal().parent_path();
    if (path == "/") throw Error("'/' is no place to publish in").with_hint("name a folder below it").as_usage();
    return path;
}

// Only a private copy can be written to, which tells it from one that a strict umask has closed.
constexpr mode_t k_private = 0600;

bool will_do(const fs::path& copy, const BundleFile& file) {
    return fs::exists(copy) && (file.is_private || fs::status(copy).permissions() != fs::perms{k_private});
}

// Whatever mode the cache's own copy has, as other users run the jobs.
mode_t mode_for(const BundleFile& file) {
    if (file.is_private) return k_private;
    return fs::path(file.name).has_extension() ? 0444 : 0555;
}

void copy_content(const fs::path& from, const File& to) {
    to.write(MappedFile(from).bytes());
}

}  // namespace

std::string storage_address(const std::string& typed) {
    static const RE2 k_uri(R"(([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*)|/)((?s:.*)))");
    // Spark reads an address as a URL and a pattern, in a list, and Hadoop as plain text. These mean the same to all.
    static const RE2 k_plain(R"([A-Za-z0-9._~/:@=+-]*)");
    std::string scheme, authority, path;
    if (typed.empty()) throw Error("the storage's address is empty").as_usage();
    if (!RE2::FullMatch(typed, k_uri, &scheme, &authority, &path)) return folder_address(typed);
    scheme = to_lower(scheme);
    if (scheme == "file" && (authority.empty() || authority == "localhost"))
        return folder_address("/" / fs::path(percent_decoded(path)));
    if (scheme == "file")
        throw Error("'{}' names the host '{}'", typed, authority).with_hint("write file:///FOLDER").as_usage();
    if (with_public_addresses(typed) != typed) {
        throw Error("the storage's address holds a password or a token, which would reach logs and Spark's settings")
            .with_hint("give the credentials as Hadoop takes them: in core-site.xml, a credential store or variables")
            .as_usage();
    }
    if (!RE2::FullMatch(typed, k_plain)) {
        throw Error("'{}' holds a character that Spark and Hadoop would read differently", typed)
            .with_hint("keep to letters, digits and . _ - ~ = +")
            .as_usage();
    }
    std::string address = fmt::format("{}://{}", scheme, authority);
    for (const std::string& part : split(path, '/')) {
        if (!part.empty()) address += "/" + part;
    }
    return address.ends_with('/') ? address + "/" : address;
}

Transfer FolderStorage::put(const std::vector<std::vector<BundleFile>>& batches) {
    if (fs::exists(m_root) && !fs::is_directory(m_root)) throw Error("{} is not a folder", m_root).as_usage();
    Transfer transfer{m_root};
    std::optional<TempDir> scratch;
    for (const std::vector<BundleFile>& batch : batches) {
        std::set<fs::path> changed_folders;
        for (const BundleFile& file : batch) {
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

Transfer FolderStorage::get(const std::vector<BundleFile>& files) {
    Transfer transfer{m_root};
    for (const BundleFile& file : files) {
        throw_if_interrupted();
        if (!fs::is_regular_file(m_root / file.name)) continue;
        copy_content(m_root / file.name, File::open(file.source, O_WRONLY | O_CREAT | O_TRUNC));
        transfer.copied.push_back(file.name);
    }
    return transfer;
}

}  // namespace fatwood
