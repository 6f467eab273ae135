#include "platform/archive.hpp"

#include "base/url.hpp"
#include "build/layer_cache.hpp"
#include "node/archive_start.hpp"
#include "platform/bundle.hpp"
#include "platform/tar_gz.hpp"

namespace fatwood {
namespace {

using layer_format::FrameSpan;
using layer_format::Header;

constexpr const char* k_archive = "environment.tar.gz";
constexpr const char* k_jars_folder = "environment-jars";

template <typename Item>
std::span<char> memory_of(Item* first, size_t count) {
    return {reinterpret_cast<char*>(first), count * sizeof(Item)};
}

// A layer's frames lie in the order in which threads finished them. Here they are put in their own.
void add_layer(TarGz& archive, const BundleFile& layer) {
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

void write_archive(const fs::path& path, const Bundle& bundle, const Environment& environment) {
    TarGz archive(path);
    for (const char* folder : {"bin", "environments", "layers"}) archive.add_folder(folder);
    archive.add_file("bin/python", read_file(bundle.node.source), 0755);
    archive.add_symlink("bin/run", "python");
    // Otherwise we look for that name on the PATH, and must not find ourselves.
    if (environment.ships_python()) archive.add_symlink("bin/python3", "python");
    for (const BundleFile& layer : bundle.layers) add_layer(archive, layer);
    archive.add_file(bundle.description.name, read_file(bundle.description.source));
    const Json marker = Json::object({{"format", k_archive_format}, {"description", bundle.description.name}});
    archive.add_file(k_archive_marker, marker.dump() + "\n");
    archive.finish();
    if (bundle.description.is_private) fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

void extract_jars(const LayerCache& cache, const Environment& environment, const fs::path& folder) {
    LayerFolder source(cache.layers());
    for (const auto* layers : {&environment.layers, &environment.overlays}) {
        for (const LayerRef& layer : *layers) {
            if (!layer.package.starts_with("maven:")) continue;
            const LayerReader reader(source, layer.id);
            for (const Entry& entry : reader.index().entries) {
                if (entry.is_file()) write_file(folder / fs::path(entry.path).filename(), reader.read_blob(entry.blob));
            }
        }
    }
}

std::string address_of(const ArchiveExport& request, const fs::path& name) {
    const std::string path = file_url("/" / name).substr(std::size("file://") - 1);
    return request.address.substr(0, request.address.find_last_not_of('/') + 1) + path;
}

void append_to_list(std::string& list, const std::string& item) {
    list += (list.empty() ? "" : ",") + item;
}

}  // namespace

ExportedArchive export_archive(const fs::path& cache, const Environment& environment, const ArchiveExport& request) {
    const TempDir drafts(request.folder);
    extract_jars(LayerCache(cache), environment, drafts.path());
    write_archive(drafts.path() / k_archive, bundle_of(cache, environment), environment);

    ExportedArchive result{.settings = request.settings};
    const auto deliver = [&](const fs::path& name) {
        const fs::path draft = drafts.path() / name.filename();
        File::open(draft).sync();
        fs::create_directories((request.folder / name).parent_path());
        fs::rename(draft, request.folder / name);
        result.files.push_back(request.folder / name);
        return address_of(request, name);
    };
    for (const fs::path jar : environment.jars) {
        append_to_list(result.settings["spark.jars"], deliver(k_jars_folder / jar.filename()));
    }
    append_to_list(result.settings["spark.archives"], deliver(k_archive) + "#environment");
    result.settings["spark.pyspark.python"] = "./environment/bin/python";
    // With no plugin, nothing reads these settings, but bin/python reads the variables.
    const StringMap store_variables{{"spark.fatwood.store", "FATWOOD_STORE"},
                                    {"spark.fatwood.store.limit", "FATWOOD_STORE_LIMIT"}};
    for (const auto& [setting, name] : store_variables) {
        if (auto chosen = result.settings.extract(setting))
            result.settings["spark.executorEnv." + name] = chosen.mapped();
    }
    return result;
}

}  // namespace fatwood
