#pragma once

#include "repository/repository.hpp"

namespace fatwood {

class FolderRepository : public Repository {
public:
    explicit FolderRepository(fs::path root) : m_root(std::move(root)) {}
    Transfer put(const Batches& batches) override;
    Transfer get(const std::vector<NamedFile>& files) override;

private:
    fs::path m_root;
};

std::unique_ptr<Repository> open_folder(const std::string& address, const Access& access);

}  // namespace fatwood
