#include "repository/tar.hpp"

#include "layer/reader.hpp"
#include "repository/tar_gz.hpp"

namespace fatwood {
namespace {

using layer_format::FrameSpan;
using layer_format::Header;

template <typename Item>
std::span<char> memory_of(Item* first, size_t count) {
    return {reinterpret_cast<char*>(first), count * sizeof(Item)};
}

// A layer's frames lie in the order in which threads finished them. Here they are put in their own.
void add_layer(TarGz& archive, const NamedFile& layer) {
    const File file = File::open(layer.source);
    std::string piece;
    const auto copy = [&](uint64_t offset, uint64_t size) {
        piece.resize(size);
        file.read_at(piece, offset);
        archive.append(piece);
    };
    Header header;
    file.read_at(memory_of(&header, 1), 0);
    std::vector<FrameSpan> spans(header.frame_count);
    const std::span<char> table = memory_of(spans.data(), spans.size());
    file.read_at(table, header.index_offset + header.index_packed_size);

    archive.begin_file(layer.name, header.index_offset + header.index_packed_size + table.size());
    copy(0, sizeof header);
    for (uint64_t end = sizeof header; FrameSpan& span : spans) {
        copy(std::exchange(span.offset, end), span.size);
        end += span.size;
    }
    copy(header.index_offset, header.index_packed_size);
    archive.append({table.data(), table.size()});
}

}  // namespace

Transfer Tar::put(const Batches& batches) {
    Transfer transfer{m_path};
    TarGz archive(m_path);
    std::set<fs::path> folders{""};
    for (const std::vector<NamedFile>& batch : batches) {
        for (const NamedFile& file : batch) {
            const fs::path name = file.name;
            if (folders.insert(name.parent_path()).second) archive.add_folder(name.parent_path());
            if (file.is_private) fs::permissions(m_path, fs::perms::owner_read | fs::perms::owner_write);
            if (name.extension() == ".layer") {
                add_layer(archive, file);
            } else {
                archive.add_file(name, read_file(file.source), name.has_extension() ? 0644 : 0755);
            }
            transfer.copied.push_back(name);
        }
    }
    for (const auto& [name, target] : m_symlinks) archive.add_symlink(name, target);
    archive.finish();
    return transfer;
}

}  // namespace fatwood
