#include "store/unpack.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <deque>

#include "layer/plan.hpp"
#include "layer/relocate.hpp"
#include "os/parallel.hpp"
#include "store/fetch.hpp"
#include "store/seal.hpp"

namespace fatwood {
namespace {

// Each thread holds a frame twice, packed and unpacked, so this bounds memory on large machines.
constexpr size_t k_most_threads = 12;
// Neighbouring files share a folder, whose kernel lock two threads would fight over.
constexpr size_t k_files_per_turn = 256;

// An object that the store lacks. Where it can, it is written straight to its place in the tree, and gets its second
// name in the store only when it is whole.
struct Arrival {
    Arrival(std::string name, std::string path, mode_t permissions, size_t chunks)
        : object(std::move(name)), landing(std::move(path)), mode(permissions), chunks_left(chunks) {}

    std::string object;
    std::string landing;
    mode_t mode;
    std::atomic<size_t> chunks_left;
    std::mutex creating;
    File file;
};

struct Destination {
    Arrival* arrival;
    Piece piece;
};

struct FrameWork {
    size_t layer, number;
    std::vector<Destination> destinations;
};

// Neighbouring frames hold one large file, which the kernel lets only one thread write at a time. So the work is cut
// into as many stretches as there are threads, and the frames are taken from each in turn.
std::vector<const FrameWork*> spread_out(const std::vector<FrameWork>& work, size_t threads) {
    std::vector<const FrameWork*> order;
    const size_t stretch = (work.size() + threads - 1) / threads;
    for (size_t step = 0; step < stretch; ++step) {
        for (size_t i = step; i < work.size(); i += stretch) order.push_back(&work[i]);
    }
    return order;
}

mode_t mode_of(const Entry& entry) {
    return entry.kind == EntryKind::executable ? 0555 : 0444;
}

class Unpacker {
public:
    Unpacker(const Store& store, const std::vector<LayerRef>& layers, const fs::path& prefix, Copies copies,
             LayerSource& source)
        : m_store(store), m_layers(layers), m_prefix(prefix), m_copies(copies), m_indexes(layers.size()) {
        for (const LayerRef& layer : layers) m_remotes.emplace_back(source, layer);
    }

    UnpackReport run(Reporter& reporter) {
        const std::vector<size_t> new_layers = load_indexes();
        Strings names;
        for (const LayerRef& layer : m_layers) names.push_back(layer.package);
        m_plan = plan_tree(m_indexes, names);
        make_folders();

        m_placed.resize(m_plan.placements.size());
        place_what_the_store_has();
        fetch(plan_fetch(), reporter);
        place_what_the_store_has();
        if (std::ranges::count(m_placed, 0) > 0) throw Error("files vanished from {} during assembly", m_store.home());

        for (const size_t layer : new_layers) {
            write_file(m_store.indexes() / m_layers[layer].id.hex(), m_remotes[layer].reader()->encoded_index(), 0600);
        }
        measure_layers();
        m_report.paths = std::move(m_plan.folders);
        for (Placement& placement : m_plan.placements) m_report.paths.push_back(std::move(placement.path));
        return std::move(m_report);
    }

private:
    // Locks the layers that the store lacks, in one order for all processes, so that each is unpacked once.
    std::vector<size_t> load_indexes() {
        std::vector<char> is_known(m_layers.size());
        const auto load = [&](size_t layer) {
            auto index = m_store.read_index(m_layers[layer].id);
            if (index) m_indexes[layer] = std::move(*index);
            return is_known[layer] = index.has_value();
        };
        parallel_for(m_layers.size(), load);
        std::vector<size_t> lacking;
        for (size_t layer = 0; layer < m_layers.size(); ++layer) {
            if (!is_known[layer]) lacking.push_back(layer);
        }
        std::ranges::sort(lacking, {}, [&](size_t layer) { return m_layers[layer].id; });
        for (const size_t layer : lacking) m_locks.take("layer " + m_layers[layer].id.hex(), Sharing::exclusive);
        std::erase_if(lacking, load);
        parallel_for(lacking.size(),
                     [&](size_t i) { m_indexes[lacking[i]] = m_remotes[lacking[i]].reader()->index(); });
        return lacking;
    }

    void make_folders() {
        fs::create_directories(m_prefix);
        m_tree = File::open(m_prefix, O_RDONLY | O_DIRECTORY);
        std::map<ptrdiff_t, std::vector<const char*>> by_depth;
        for (const std::string& folder : m_plan.folders)
            by_depth[std::ranges::count(folder, '/')].push_back(folder.c_str());
        for (const auto& entry : by_depth) {
            const std::vector<const char*>& level = entry.second;
            const auto make = [&](size_t i) {
                if (mkdirat(m_tree.descriptor(), level[i], 0755) != 0)
                    throw system_error("create", m_prefix / level[i]);
            };
            parallel_in_turns(level.size(), k_files_per_turn, make, m_threads);
        }
    }

    const Blob& blob_of(const Placement& placement) const {
        return m_indexes[placement.layer].blobs[placement.entry->blob];
    }

    std::string object_of(const Placement& placement) const {
        return object_name(blob_of(placement).digest(), placement.entry->kind);
    }

    bool is_shared(const Placement& placement) const {
        return m_copies == Copies::shared && placement.entry->relocation == Relocation::none;
    }

    void place_what_the_store_has() {
        const auto place_once = [&](size_t i) {
            if (!m_placed[i]) m_placed[i] = place(m_plan.placements[i]);
        };
        parallel_in_turns(m_placed.size(), k_files_per_turn, place_once, m_threads);
    }

    // A job may have written to the object through another tree. One that an older release stored has no seal yet.
    bool has_sound(const std::string& object, const Placement& placement) const {
        struct stat status{};
        if (fstatat(m_objects.descriptor(), object.c_str(), &status, 0) != 0) return false;
        const bool has_its_mode = (status.st_mode & 0722) == (mode_of(*placement.entry) & 0700);
        if (has_its_mode && is_sealed(status, object)) return true;
        if (has_its_mode && blob_of_file(m_store.objects() / object) == blob_of(placement)) {
            seal(m_objects.descriptor(), object.c_str(), status.st_mtime, object);
            return true;
        }
        unlinkat(m_objects.descriptor(), object.c_str(), 0);
        return false;
    }

    // False where the store lacks the bytes.
    bool place(const Placement& placement) {
        const char* path = placement.path.c_str();
        if (!placement.entry->is_file()) {
            if (symlinkat(placement.entry->target.c_str(), m_tree.descriptor(), path) == 0) return true;
            throw system_error("create", m_prefix / path);
        }
        // Empty files are so many that their object would reach the file system's limit of links.
        if (blob_of(placement).size == 0) return copy(placement, File());
        const std::string object = object_of(placement);
        if (!has_sound(object, placement)) return false;
        if (is_shared(placement) && linkat(m_objects.descriptor(), object.c_str(), m_tree.descriptor(), path, 0) == 0)
            return true;
        const File original(openat(m_objects.descriptor(), object.c_str(), O_RDONLY | O_CLOEXEC), object);
        return original && copy(placement, original);
    }

    bool copy(const Placement& placement, const File& original) {
        const mode_t mode = mode_of(*placement.entry) | (m_copies == Copies::own ? S_IWUSR : 0);
        const int descriptor =
            openat(m_tree.descriptor(), placement.path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        // A file system that ignores letter case holds one of two such names.
        if (descriptor < 0 && errno == EEXIST) return true;
        if (descriptor < 0) throw system_error("create", m_prefix / placement.path);
        const File file(descriptor, m_prefix / placement.path);
        if (!original) return true;
        copy_relocated(original, file, *placement.entry, m_prefix);
        if (m_copies == Copies::own && placement.path.ends_with(".pyc")) make_bytecode_check_its_source(file);
        return true;
    }

    // Layers hold bytecode that Python trusts unseen (PEP 552), which would hide a script's edit to the source.
    static void make_bytecode_check_its_source(const File& bytecode) {
        constexpr uint64_t k_flags_offset = 4;
        std::array<char, 4> flags{};
        if (bytecode.size() >= k_flags_offset + flags.size()) bytecode.read_at(flags, k_flags_offset);
        if (flags == std::array<char, 4>{1, 0, 0, 0}) bytecode.write_at("\3", k_flags_offset);
    }

    std::vector<FrameWork> plan_fetch() {
        std::unordered_set<std::string> planned(m_placed.size());
        std::map<size_t, std::multimap<uint32_t, Arrival*>> by_layer_and_blob;
        for (size_t i = 0; i < m_placed.size(); ++i) {
            const Placement& placement = m_plan.placements[i];
            if (m_placed[i]) continue;
            const auto [object, is_new] = planned.insert(object_of(placement));
            if (!is_new) continue;
            m_placed[i] = is_shared(placement);
            const std::string landing = m_placed[i] ? fmt::format("{}/{}", m_prefix, placement.path)
                                                    : fmt::format("{}/{}", m_scratch.path(), i);
            Arrival& arrival =
                m_arrivals.emplace_back(*object, landing, mode_of(*placement.entry), blob_of(placement).chunks.size());
            by_layer_and_blob[placement.layer].emplace(placement.entry->blob, &arrival);
        }
        std::vector<FrameWork> work;
        for (const auto& [layer, by_blob] : by_layer_and_blob) {
            m_report.fetched_packages.push_back(m_layers[layer].package);
            const std::vector<Frame> frames = m_indexes[layer].frames();
            for (size_t number = 0; number < frames.size(); ++number) {
                FrameWork frame{layer, number};
                for (const Piece& piece : frames[number]) {
                    for (auto [at, end] = by_blob.equal_range(piece.blob); at != end; ++at) {
                        frame.destinations.push_back({at->second, piece});
                    }
                }
                if (!frame.destinations.empty()) work.push_back(std::move(frame));
            }
        }
        return work;
    }

    void fetch(const std::vector<FrameWork>& work, Reporter& reporter) {
        const auto packed_size = [&](const FrameWork& frame) {
            return m_remotes[frame.layer].reader()->packed_size(frame.number);
        };
        for (const FrameWork& frame : work) m_report.fetched_bytes += packed_size(frame);
        std::atomic<uint64_t> done = 0;
        // The extra thread keeps the cores busy while another waits for the network.
        const size_t threads = m_threads + 1;
        const std::vector<const FrameWork*> order = spread_out(work, threads);
        parallel_for(
            order.size(),
            [&](size_t i) {
                const FrameWork& frame = *order[i];
                const std::string_view bytes = m_remotes[frame.layer].read_frame(frame.number);
                for (const auto& [arrival, piece] : frame.destinations) {
                    receive(*arrival, bytes.substr(piece.start, piece.size), piece.chunk * k_frame_size);
                }
                reporter.progress("Unpacking", done += packed_size(frame), m_report.fetched_bytes, Unit::bytes);
            },
            threads);
    }

    void receive(Arrival& arrival, std::string_view chunk, uint64_t offset) const {
        {
            const std::lock_guard guard(arrival.creating);
            if (!arrival.file) arrival.file = File::open(arrival.landing, O_WRONLY | O_CREAT | O_EXCL, arrival.mode);
        }
        arrival.file.write_at(chunk, offset);
        if (--arrival.chunks_left > 0) return;
        arrival.file = File();
        seal(AT_FDCWD, arrival.landing.c_str(), m_start, arrival.object);
        const auto link = [&] {
            return linkat(AT_FDCWD, arrival.landing.c_str(), m_objects.descriptor(), arrival.object.c_str(), 0) == 0 ||
                   errno == EEXIST;
        };
        if (link()) return;
        mkdirat(m_objects.descriptor(), arrival.object.substr(0, 2).c_str(), 0700);
        if (!link()) throw system_error("create", m_store.objects() / arrival.object);
    }

    // A file takes whole blocks, so many small ones take far more than their sizes add up to.
    void measure_layers() {
        struct statvfs disk{};
        if (fstatvfs(m_tree.descriptor(), &disk) != 0) throw system_error("inspect", m_prefix);
        const uint64_t block = std::clamp<uint64_t>(disk.f_frsize, 512, 65536);
        constexpr uint64_t k_name_and_index_entry = 200;
        for (const LayerIndex& index : m_indexes) {
            uint64_t& bytes = m_report.layer_bytes.emplace_back();
            for (const Blob& blob : index.blobs)
                bytes += (blob.size + block - 1) / block * block + k_name_and_index_entry;
        }
    }

    const Store& m_store;
    const std::vector<LayerRef>& m_layers;
    const fs::path& m_prefix;
    const Copies m_copies;
    const size_t m_threads = std::min(core_count(), k_most_threads);
    const time_t m_start = time(nullptr);
    const StoreLocks m_locks = m_store.locks();
    const TempDir m_scratch{m_store.scratch()};
    const File m_objects = File::open(m_store.objects(), O_RDONLY | O_DIRECTORY);
    File m_tree;

    std::deque<RemoteLayer> m_remotes;
    std::vector<LayerIndex> m_indexes;
    TreePlan m_plan;
    std::vector<char> m_placed;
    std::deque<Arrival> m_arrivals;
    UnpackReport m_report;
};

}  // namespace

UnpackReport unpack_layers(const Store& store, const std::vector<LayerRef>& layers, const fs::path& prefix,
                           Copies copies, LayerSource& source, Reporter& reporter) {
    return Unpacker(store, layers, prefix, copies, source).run(reporter);
}

}  // namespace fatwood
