#include "layer/writer.hpp"

#include <libdeflate.h>
#include <sys/stat.h>
#include <zstd.h>

#include <deque>
#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"
#include "layer/format.hpp"
#include "layer/reader.hpp"
#include "layer/relocate.hpp"
#include "os/parallel.hpp"

namespace fatwood {
namespace {

using layer_format::FrameSpan;
using layer_format::Header;

// Level 3 gives an eighth fewer bytes in two thirds more time. This one is still smaller than gzip.
constexpr int k_compression_level = 1;

struct ScannedFile {
    const LayerInput* input;
    Blob blob;
    std::vector<std::vector<uint64_t>> offsets_by_chunk;
    // A file is read twice: for its digests, and to be packed if the layer is new. `measured` shows that the first
    // reading is of one state of it, and the checksums that the second got the same bytes, far faster than hashing.
    struct stat measured{};
    std::vector<uint32_t> checksums;
};

struct Draft {
    std::vector<ScannedFile> files;
    WrittenLayer layer;
    std::string encoded_index;
    std::vector<const ScannedFile*> blob_sources;

    fs::path path;
    std::vector<Frame> frames;
    std::vector<FrameSpan> spans;
    std::atomic<uint64_t> end = sizeof(Header);
};

bool has_bytes(const LayerInput& input) {
    return input.kind == EntryKind::file || input.kind == EntryKind::executable;
}

std::chrono::nanoseconds time_of(const timespec& time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

uint64_t measure(ScannedFile& file) {
    const LayerInput& input = *file.input;
    if (input.source.empty()) return input.content.size();
    if (stat(input.source.c_str(), &file.measured) != 0) throw system_error("read", input.source);
    return input.range ? input.range->size : static_cast<uint64_t>(file.measured.st_size);
}

// Not by the time of change, which moves when another process only makes a hard link.
bool is_as_measured(const ScannedFile& file) {
    if (file.input->source.empty()) return true;
    struct stat now{};
    return stat(file.input->source.c_str(), &now) == 0 && now.st_ino == file.measured.st_ino &&
           now.st_size == file.measured.st_size && time_of(now.st_mtim) == time_of(file.measured.st_mtim);
}

Error changed(const ScannedFile& file) {
    return Error("{} changed while it was being packed", file.input->source)
        .with_hint("run this again once nothing writes to it");
}

// Two writes within one tick of the file system's clock leave the same times. Once that tick is over, every write
// shows: to us, and to whoever keys a layer on the times that its files had before it was made.
void await_next_tick(const std::deque<Draft>& drafts) {
    using namespace std::chrono_literals;
    const auto now = [] {
        timespec time{};
        clock_gettime(CLOCK_REALTIME_COARSE, &time);
        return time_of(time);
    };
    // A time further ahead is by another machine's clock.
    const std::chrono::nanoseconds latest = now() + 1100ms;
    std::chrono::nanoseconds end{};
    for (const Draft& draft : drafts) {
        for (const ScannedFile& file : draft.files) {
            const bool counts_seconds = file.measured.st_ctim.tv_nsec == 0;
            const auto tick_end = time_of(file.measured.st_ctim) + (counts_seconds ? 1s : 0s);
            if (tick_end < latest) end = std::max(end, tick_end);
        }
    }
    while (now() <= end) std::this_thread::sleep_for(1ms);
}

void read_input(const ScannedFile& file, uint64_t offset, std::span<char> buffer) {
    const LayerInput& input = *file.input;
    if (input.source.empty()) {
        input.content.copy(buffer.data(), buffer.size(), offset);
        return;
    }
    try {
        File::open(input.source).read_at(buffer, offset + (input.range ? input.range->offset : 0));
    } catch (const Error&) {
        if (!is_as_measured(file)) throw changed(file);
        throw;
    }
}

uint32_t checksum_of(std::span<const char> bytes) {
    return libdeflate_crc32(0, bytes.data(), bytes.size());
}

std::span<char> thread_buffer(size_t size) {
    thread_local std::vector<char> buffer(k_frame_size + k_longest_path);
    return std::span(buffer).first(size);
}

// The result lasts until this thread's next call.
std::string_view compress(std::string_view bytes) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    thread_local std::vector<char> packed;
    packed.resize(std::max(packed.size(), ZSTD_compressBound(bytes.size())));
    const size_t size =
        ZSTD_compressCCtx(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size(), k_compression_level);
    if (ZSTD_isError(size) != 0) throw Error("cannot compress: {}", ZSTD_getErrorName(size));
    return {packed.data(), size};
}

void measure_files(LayerRecipe& recipe, Draft& draft) {
    std::ranges::stable_sort(recipe.files, {}, &LayerInput::path);
    if (recipe.files.size() > k_most_entries) throw Error("{} has more than {} files", recipe.name, k_most_entries);
    for (const LayerInput& input : recipe.files) {
        if (!draft.files.empty() && draft.files.back().input->path == input.path) draft.files.pop_back();
        ScannedFile& file = draft.files.emplace_back(ScannedFile{&input});
        if (!has_bytes(input)) continue;
        file.blob.size = measure(file);
        if (file.blob.size > k_largest_file || input.placeholder.size() > k_longest_path) {
            throw Error("{} of {} is larger than the limit of {}", input.path, recipe.name,
                        human_bytes(k_largest_file));
        }
        file.blob.chunks.resize(chunk_count(file.blob.size));
        file.checksums.resize(file.blob.chunks.size());
        if (input.relocation != Relocation::none && !input.placeholder.empty()) {
            file.offsets_by_chunk.resize(file.blob.chunks.size());
        }
    }
}

void scan_chunk(ScannedFile& file, size_t chunk) {
    const std::string& placeholder = file.input->placeholder;
    const uint64_t start = chunk * k_frame_size;
    // Reading a little further finds a placeholder that straddles two chunks.
    const std::span buffer = thread_buffer(std::min(k_frame_size + placeholder.size(), file.blob.size - start));
    read_input(file, start, buffer);
    if (!is_as_measured(file)) throw changed(file);
    const std::span own = buffer.first(std::min<size_t>(buffer.size(), k_frame_size));
    file.blob.chunks[chunk] = Digest::of({own.data(), own.size()});
    file.checksums[chunk] = checksum_of(own);
    if (file.offsets_by_chunk.empty()) return;
    for (size_t at = 0; at < buffer.size(); ++at) {
        const void* found = memmem(&buffer[at], buffer.size() - at, placeholder.data(), placeholder.size());
        if (found == nullptr) break;
        at = static_cast<size_t>(static_cast<const char*>(found) - buffer.data());
        if (at < k_frame_size) file.offsets_by_chunk[chunk].push_back(start + at);
    }
}

void record_relocation(const ScannedFile& file, Entry& entry) {
    const LayerInput& input = *file.input;
    std::vector<uint64_t> offsets;
    for (const auto& of_chunk : file.offsets_by_chunk) {
        for (const uint64_t offset : of_chunk) {
            if (offsets.empty() || offset >= offsets.back() + input.placeholder.size()) offsets.push_back(offset);
        }
    }
    if (offsets.empty()) return;
    if (input.relocation == Relocation::binary && !input.source.empty() &&
        can_skip_relocation(File::open(input.source), offsets)) {
        return;
    }
    entry.relocation = input.relocation;
    entry.placeholder = input.placeholder;
    entry.offsets = std::move(offsets);
}

void make_index(const LayerRecipe& recipe, Draft& draft) {
    LayerIndex& index = draft.layer.index;
    std::unordered_map<Digest, uint32_t> numbers;
    for (ScannedFile& file : draft.files) {
        Entry entry{.path = file.input->path, .kind = file.input->kind};
        if (entry.kind == EntryKind::symlink) entry.target = file.input->content;
        try {
            check_contained(entry);
        } catch (Error& error) {
            throw error.at(recipe.name);
        }
        if (entry.is_file()) {
            const auto [known, is_new] = numbers.try_emplace(file.blob.digest(), index.blobs.size());
            entry.blob = known->second;
            record_relocation(file, entry);
            if (is_new) index.blobs.push_back(std::move(file.blob));
            if (is_new) draft.blob_sources.push_back(&file);
        }
        index.entries.push_back(std::move(entry));
    }
    draft.encoded_index = index.encode();
    if (draft.encoded_index.size() > k_largest_index) {
        throw Error("the file list of {} is larger than the limit of {}", recipe.name, human_bytes(k_largest_index));
    }
    draft.layer.id = Digest::of(draft.encoded_index);
}

// Returns the bytes that went in.
uint64_t write_frame(Draft& draft, size_t number) {
    const Frame& frame = draft.frames[number];
    const std::span buffer = thread_buffer(frame.back().start + frame.back().size);
    for (const Piece& piece : frame) {
        const ScannedFile& file = *draft.blob_sources[piece.blob];
        const std::span place = buffer.subspan(piece.start, piece.size);
        read_input(file, piece.chunk * k_frame_size, place);
        if (checksum_of(place) != file.checksums[piece.chunk]) throw changed(file);
    }
    const std::string_view packed = compress({buffer.data(), buffer.size()});
    draft.spans[number] = {draft.end.fetch_add(packed.size()), packed.size()};
    File::open(draft.path, O_WRONLY | O_CREAT).write_at(packed, draft.spans[number].offset);
    return buffer.size();
}

void finish(Draft& draft, const fs::path& folder) {
    const std::string_view packed = compress(draft.encoded_index);
    const Header header{.frame_count = static_cast<uint32_t>(draft.spans.size()),
                        .index_offset = draft.end,
                        .index_packed_size = static_cast<uint32_t>(packed.size()),
                        .index_size = static_cast<uint32_t>(draft.encoded_index.size())};
    const File file = File::open(draft.path, O_WRONLY | O_CREAT);
    file.write_at({reinterpret_cast<const char*>(&header), sizeof header}, 0);
    file.write_at(packed, draft.end);
    file.write_at({reinterpret_cast<const char*>(draft.spans.data()), draft.spans.size() * sizeof(FrameSpan)},
                  draft.end + packed.size());
    fs::rename(draft.path, layer_path(folder, draft.layer.id));
}

}  // namespace

std::vector<WrittenLayer> write_layers(std::vector<LayerRecipe> recipes, const fs::path& folder, Reporter& reporter,
                                       const std::function<bool(const Digest&)>& is_present) {
    std::deque<Draft> drafts(recipes.size());
    parallel_for(drafts.size(), [&](size_t i) { measure_files(recipes[i], drafts[i]); });
    await_next_tick(drafts);

    std::vector<std::pair<ScannedFile*, size_t>> chunks;
    for (Draft& draft : drafts) {
        for (ScannedFile& file : draft.files) {
            for (size_t chunk = 0; chunk < file.blob.chunks.size(); ++chunk) chunks.emplace_back(&file, chunk);
        }
    }
    parallel_for(chunks.size(), [&](size_t i) { scan_chunk(*chunks[i].first, chunks[i].second); });
    parallel_for(drafts.size(), [&](size_t i) { make_index(recipes[i], drafts[i]); });

    const TempDir scratch(folder.parent_path() / "tmp");
    fs::create_directories(folder);
    std::vector<Draft*> missing;
    std::vector<std::pair<Draft*, size_t>> frames;
    uint64_t total = 0;
    for (Draft& draft : drafts) {
        if (is_present && is_present(draft.layer.id)) continue;
        draft.path = scratch.path() / std::to_string(missing.size());
        draft.frames = draft.layer.index.frames();
        draft.spans.resize(draft.frames.size());
        for (size_t number = 0; number < draft.frames.size(); ++number) frames.emplace_back(&draft, number);
        total += draft.layer.index.content_size();
        missing.push_back(&draft);
    }
    std::atomic<uint64_t> done = 0;
    parallel_for(frames.size(), [&](size_t i) {
        reporter.progress("Packing layers", done += write_frame(*frames[i].first, frames[i].second), total,
                          Unit::bytes);
    });
    parallel_for(missing.size(), [&](size_t i) { finish(*missing[i], folder); });

    std::vector<WrittenLayer> layers;
    for (Draft& draft : drafts) layers.push_back(std::move(draft.layer));
    return layers;
}

}  // namespace fatwood
