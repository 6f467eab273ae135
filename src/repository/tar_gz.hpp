#pragma once

#include "base/files.hpp"

namespace fatwood {

// Writes a .tar.gz as a stream, with no time or owner in it, so the same entries give the same bytes. It does not
// compress: it is for layers, which are compressed already. A name or a link's target may have 100 bytes.
class TarGz {
public:
    explicit TarGz(const fs::path& path);

    void add_folder(const std::string& name);
    void add_symlink(const std::string& name, const std::string& target);
    // `append` must then be given `size` bytes in all.
    void begin_file(const std::string& name, uint64_t size, mode_t mode = 0644);
    void append(std::string_view data);
    void add_file(const std::string& name, std::string_view content, mode_t mode = 0644);
    void finish();

private:
    void add_header(const std::string& name, char type, uint64_t size, mode_t mode, const std::string& target = "");
    void write_block(bool is_last);

    File m_file;
    std::string m_block;
    uint64_t m_length = 0;  // of the tar
    uint32_t m_crc = 0;
};

}  // namespace fatwood
