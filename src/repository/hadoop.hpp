#pragma once

#include "repository/repository.hpp"

namespace fatwood {

// The folder in the user's home on the cluster where fatwood stages what a remote driver needs. Only the plugin and
// HadoopRepository know where "~" is.
inline constexpr const char* k_staging_address = "~/.fatwood";

// Any Hadoop file system. Each call starts a JVM.
class HadoopRepository : public Repository {
public:
    HadoopRepository(std::string address, const Access& access)
        : m_address(std::move(address)),
          m_client(access.hadoop()),
          m_cache(access.cache),
          m_reporter(access.reporter) {}

    Transfer put(const Batches& batches) override;
    Transfer get(const std::vector<NamedFile>& files) override;
    // Joins the files of the folder `name` into `target`, in the order of their names, and removes the folder.
    void take(const std::string& name, const fs::path& target);

private:
    struct Order {
        std::string verb;
        NamedFile file;
    };

    Transfer obey(const std::vector<Order>& orders, const std::string& action, const std::string& task);

    std::string m_address;
    HadoopClient m_client;
    fs::path m_cache;
    Reporter& m_reporter;
};

std::unique_ptr<Repository> open_hadoop_storage(const std::string& address, const Access& access);

}  // namespace fatwood
