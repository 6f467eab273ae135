#include "repository/volume.hpp"

#include "repository/databricks_client.hpp"

namespace fatwood {

Transfer Volume::put(const Batches& batches) {
    Transfer transfer{m_folder};
    std::set<std::string> folders;
    std::map<std::string, uint64_t> sizes;
    uint64_t total = 0;
    Json lacking = Json::array();
    for (const std::vector<NamedFile>& batch : batches) {
        Json files = Json::array();
        for (const NamedFile& file : batch) {
            const std::string path = m_folder + "/" + file.name;
            const uint64_t size = fs::file_size(file.source);
            if (!m_sizes[path].is_null() && m_sizes[path].integer() == static_cast<int64_t>(size)) continue;
            files.push(Json::object({{"path", path}, {"source", file.source.native()}}));
            folders.insert(fs::path(path).parent_path());
            total += sizes[path] = size;
            transfer.copied.push_back(file.name);
        }
        lacking.push(files);
    }
    if (m_is_dry_run || sizes.empty()) return transfer;

    m_access.reporter.status(fmt::format("Uploading {} ({})", counted(sizes.size(), "file"), human_bytes(total)));
    const Json call =
        Json::object({{"call", "upload"}, {"folders", Strings(folders.begin(), folders.end())}, {"batches", lacking}});
    uint64_t done = 0;
    try {
        call_databricks(m_access.cache, call, "upload to " + m_folder, [&](const std::string& path) {
            m_access.reporter.progress("Uploading", done += sizes[path], total, Unit::bytes);
        });
    } catch (Error& error) {
        if (error.hint.empty())
            error.with_hint("the cluster is unchanged, and another run uploads only what is still missing");
        throw;
    }
    return transfer;
}

}  // namespace fatwood
