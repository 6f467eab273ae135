#pragma once

#include "repository/repository.hpp"

namespace fatwood {

// A new .tar.gz, whose bytes depend only on what is put in it. It takes one `put`.
class Tar : public Destination {
public:
    Tar(fs::path path, StringMap symlinks) : m_path(std::move(path)), m_symlinks(std::move(symlinks)) {}
    Transfer put(const Batches& batches) override;

private:
    fs::path m_path;
    StringMap m_symlinks;
};

}  // namespace fatwood
