#include "layer/reader.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>

#include "base/files.hpp"
#include "os/parallel.hpp"

namespace fatwood {
namespace {

using layer_format::FrameSpan;
using layer_format::Header;

constexpr uint64_t k_largest_packed_frame = ZSTD_COMPRESSBOUND(k_frame_size);
constexpr uint64_t k_largest_layer = uint64_t{1} << 40;

bool decompress(std::string_view packed, std::span<char> out) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    return ZSTD_decompressDCtx(context.get(), out.data(), out.size(), packed.data(), packed.size()) == out.size();
}

}  // namespace

fs::path layer_path(const fs::path& folder, const Digest& id) {
    return folder / (id.hex() + ".layer");
}

void LayerFolder::read(const Digest& id, uint64_t offset, std::span<char> buffer) {
    try {
        File::open(layer_path(m_folder, id)).read_at(buffer, offset);
    } catch (const Error& error) {
        throw LayerDamaged(id, error.what());
    }
}

LayerReader::LayerReader(LayerSource& source, const Digest& id) : m_source(source), m_id(id) {
    Header header;
    source.read(id, 0, {reinterpret_cast<char*>(&header), sizeof header});
    if (header.magic != layer_format::k_magic) throw LayerDamaged(id, "it does not start as a layer does");
    // An environment's own format vouches for its layers', so another version here can only be damage.
    if (header.version != layer_format::k_version)
        throw LayerDamaged(id, fmt::format("it has format {}", header.version));
    if (header.index_size > k_largest_index || header.index_packed_size > ZSTD_compressBound(header.index_size) ||
        header.frame_count > header.index_size / sizeof(Digest) || header.index_offset > k_largest_layer) {
        throw LayerDamaged(id, "its header is malformed");
    }

    std::string tail(header.index_packed_size + header.frame_count * sizeof(FrameSpan), '\0');
    source.read(id, header.index_offset, tail);
    const std::string_view packed = std::string_view(tail).substr(0, header.index_packed_size);
    if (ZSTD_getFrameContentSize(packed.data(), packed.size()) == header.index_size) {
        m_encoded_index.resize(header.index_size);
    }
    if (!decompress(packed, m_encoded_index) || Digest::of(m_encoded_index) != id) {
        throw LayerDamaged(id, "its index does not match its id");
    }
    m_index = LayerIndex::decode(m_encoded_index);
    m_frames = m_index.frames();

    m_spans.resize(header.frame_count);
    tail.copy(reinterpret_cast<char*>(m_spans.data()), m_spans.size() * sizeof(FrameSpan), packed.size());
    const auto is_misplaced = [&](const FrameSpan& span) {
        return span.size > k_largest_packed_frame || span.offset > header.index_offset;
    };
    if (m_spans.size() != m_frames.size() || std::ranges::any_of(m_spans, is_misplaced)) {
        throw LayerDamaged(id, "its table of frames is malformed");
    }
}

std::string_view LayerReader::read_frame(size_t number) const {
    thread_local const auto packed = std::make_unique_for_overwrite<char[]>(k_largest_packed_frame);
    thread_local const auto unpacked = std::make_unique_for_overwrite<char[]>(k_frame_size);
    const Frame& frame = m_frames[number];
    const FrameSpan& span = m_spans[number];
    const std::string_view bytes(unpacked.get(), frame.back().start + frame.back().size);

    m_source.read(m_id, span.offset, {packed.get(), span.size});
    const auto is_sound = [&](const Piece& piece) {
        return Digest::of(bytes.substr(piece.start, piece.size)) == m_index.blobs[piece.blob].chunks[piece.chunk];
    };
    if (!decompress({packed.get(), span.size}, {unpacked.get(), bytes.size()}) ||
        !std::ranges::all_of(frame, is_sound)) {
        throw LayerDamaged(m_id, fmt::format("frame {} does not match its hashes", number));
    }
    return bytes;
}

void LayerReader::verify_all() const {
    parallel_for(m_frames.size(), [&](size_t number) { read_frame(number); });
}

std::string LayerReader::read_blob(uint32_t blob) const {
    std::string content;
    for (size_t number = 0; number < m_frames.size(); ++number) {
        const auto piece = std::ranges::find(m_frames[number], blob, &Piece::blob);
        if (piece != m_frames[number].end()) content += read_frame(number).substr(piece->start, piece->size);
    }
    return content;
}

}  // namespace fatwood
