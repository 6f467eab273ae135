#include "repository/tar_gz.hpp"

#include <libdeflate.h>

#include <numeric>

#include "os/signals.hpp"

namespace fatwood {
namespace {

constexpr size_t k_record = 512;
constexpr size_t k_largest_block = 0xFFFF;
constexpr std::string_view k_gzip_header{"\x1F\x8B\x08\0\0\0\0\0\0\x03", 10};

template <typename Number>
std::string bytes_of(Number number) {
    static_assert(std::endian::native == std::endian::little);
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

// Eleven octal digits end at 8 GiB; beyond that, tar takes a marked big-endian number.
std::string size_field(uint64_t size) {
    if (size >> 33 == 0) return fmt::format("{:011o}", size);
    const std::string reversed = bytes_of(size) + std::string(3, '\0') + '\x80';
    return {reversed.rbegin(), reversed.rend()};
}

size_t padding_after(uint64_t length) {
    return (k_record - length % k_record) % k_record;
}

}  // namespace

TarGz::TarGz(const fs::path& path) : m_file(File::open(path, O_WRONLY | O_CREAT | O_TRUNC)) {
    m_file.write(k_gzip_header);
}

void TarGz::add_folder(const std::string& name) {
    add_header(name + "/", '5', 0, 0755);
}

void TarGz::add_symlink(const std::string& name, const std::string& target) {
    add_header(name, '2', 0, 0777, target);
}

void TarGz::begin_file(const std::string& name, uint64_t size, mode_t mode) {
    add_header(name, '0', size, mode);
}

void TarGz::add_file(const std::string& name, std::string_view content, mode_t mode) {
    begin_file(name, content.size(), mode);
    append(content);
}

void TarGz::add_header(const std::string& name, char type, uint64_t size, mode_t mode, const std::string& target) {
    // Tar warns of a time of zero, as implausibly old.
    constexpr int k_first_day_of_2000 = 946'684'800;
    std::string header(k_record, '\0');
    const auto set = [&](size_t offset, std::string_view field) { header.replace(offset, field.size(), field); };
    set(0, name);
    set(100, fmt::format("{:07o}", mode));
    set(108, "0000000");
    set(116, "0000000");
    set(124, size_field(size));
    set(136, fmt::format("{:011o}", k_first_day_of_2000));
    set(148, "        ");
    header[156] = type;
    set(157, target);
    set(257, "ustar");
    set(263, "00");
    const auto add = [](unsigned sum, unsigned char byte) { return sum + byte; };
    set(148, fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0U, add)) + '\0');
    append(std::string(padding_after(m_length), '\0') + header);
}

void TarGz::append(std::string_view data) {
    m_length += data.size();
    while (!data.empty()) {
        const std::string_view part = data.substr(0, k_largest_block - m_block.size());
        m_block += part;
        data.remove_prefix(part.size());
        if (m_block.size() == k_largest_block) write_block(false);
    }
}

// One of deflate's stored blocks.
void TarGz::write_block(bool is_last) {
    throw_if_interrupted();
    const auto length = static_cast<uint16_t>(m_block.size());
    m_crc = libdeflate_crc32(m_crc, m_block.data(), m_block.size());
    m_file.write(bytes_of(is_last) + bytes_of(length) + bytes_of<uint16_t>(~length) + m_block);
    m_block.clear();
}

void TarGz::finish() {
    append(std::string(padding_after(m_length) + 2 * k_record, '\0'));
    write_block(true);
    m_file.write(bytes_of(m_crc) + bytes_of(static_cast<uint32_t>(m_length)));
}

}  // namespace fatwood
