#include "export/archive.hpp"

#include "build/layer_cache.hpp"
#include "release/bundle.hpp"
#include "repository/tar.hpp"
#include "route/archive.hpp"
#include "wire/names.hpp"

namespace fatwood {
namespace {

void extract_jars(const LayerCache& cache, const Environment& environment, const fs::path& folder) {
    LayerFolder source(cache.layers());
    for (const LayerRef& layer : environment.all_layers()) {
        if (layer.kind() != LayerKind::maven) continue;
        const LayerReader reader(source, layer.id);
        for (const Entry& entry : reader.index().entries) {
            if (entry.is_file()) write_file(folder / fs::path(entry.path).filename(), reader.read_blob(entry.blob));
        }
    }
}

}  // namespace

Strings export_archive(Release& release, const fs::path& folder, const fs::path& cache) {
    Bundle bundle = bundle_of(release, cache, Plugin::without);
    bundle.programs[0].name = "bin/python";
    bundle.entry_name = k_archive_marker;
    bundle.entry_text =
        Json::object({{"format", k_archive_format}, {"description", bundle.description.name}}).dump() + "\n";
    StringMap symlinks{{"bin/run", "python"}};
    // Otherwise we look for that name on the PATH, and must not find ourselves.
    if (release.environment.ships_python()) symlinks["bin/python3"] = "python";

    const TempDir drafts(folder);
    Tar archive(drafts.path() / k_archive_name, symlinks);
    push(bundle, archive, cache);
    extract_jars(LayerCache(cache), release.environment, drafts.path());

    Strings files;
    const auto deliver = [&](const fs::path& name) {
        const fs::path draft = drafts.path() / name.filename();
        File::open(draft).sync();
        fs::create_directories((folder / name).parent_path());
        fs::rename(draft, files.emplace_back(folder / name));
    };
    for (const fs::path jar : release.environment.jars) deliver(k_archive_jars / jar.filename());
    deliver(k_archive_name);
    return files;
}

}  // namespace fatwood
