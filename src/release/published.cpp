#include "release/published.hpp"

#include "build/layer_cache.hpp"
#include "release/bundle.hpp"
#include "release/publication.hpp"

namespace fatwood {
namespace {

constexpr uint64_t k_largest_record = 64'000'000;

struct Published {
    PublishedAddress address;
    Publication record;
    Environment environment;
};

Published read_published(const PublishedAddress& address, const fs::path& folder) {
    Published published{address, parse_publication(read_file(folder / "record", k_largest_record), address)};
    const std::string origin = address.root + "/" + published.record.files.description;
    const std::string description = read_file(folder / "description", k_largest_record);
    if (Digest::of(description) != address.environment)
        throw Error("{} has changed since it was published", origin).with_hint("remove it, and publish again");
    published.environment = decode<Environment>(description, origin);
    return published;
}

// What an address names never changes, so a copy saves starting Hadoop's client again.
Published read_or_fetch(const PublishedAddress& address, const Access& access) {
    const fs::path kept = access.cache / "published-v1" / Digest::of(address.text()).hex().substr(0, 32);
    try {
        return read_published(address, kept);
    } catch (const Error&) {
        remove_tree(kept);
    }
    const TempDir scratch(access.cache / "tmp");
    const std::vector<NamedFile> files{{address.name, scratch.path() / "record"},
                                       {description_name(address.environment), scratch.path() / "description"}};
    const Transfer transfer = open_repository(address.root, access)->get(files);
    for (const NamedFile& file : files) {
        if (contains(transfer.copied, file.name)) continue;
        throw Error("there is no {}/{}", transfer.root, file.name)
            .with_hint("check the address, or publish again; a published folder must be copied whole");
    }
    Published published = read_published(address, scratch.path());
    if (is_folder_address(address.root)) return published;
    for (const NamedFile& file : files)
        replace_file(kept / file.source.filename(), read_file(file.source), Durability::survives_kill, 0600);
    return published;
}

void fetch_layers(const std::string& root, const Access& access, const std::map<Digest, std::string>& packages) {
    const LayerCache cache(access.cache);
    const TempDir scratch(cache.scratch());
    std::vector<NamedFile> files;
    for (const auto& [id, package] : packages) files.push_back({layer_name(id), layer_path(scratch.path(), id)});
    access.reporter.status(fmt::format("fetching {} from {}", counted(files.size(), "layer"), root));
    const Transfer transfer = open_repository(root, access)->get(files);

    fs::create_directories(cache.layers());
    for (const auto& [id, package] : packages) {
        const bool is_there = contains(transfer.copied, layer_name(id));
        if (is_there) fs::rename(layer_path(scratch.path(), id), layer_path(cache.layers(), id));
        if (cache.is_sound(id)) continue;
        throw Error("{}/{} is {}", transfer.root, layer_name(id), is_there ? "damaged" : "missing")
            .at(package)
            .with_hint(is_there ? "remove it, and publish again" : "publish again");
    }
}

File gather(const Published& published, const Access& access) {
    const LayerCache cache(access.cache);
    const File keeping = cache.keep_layers();
    std::map<Digest, std::string> missing;
    for (const LayerRef& layer : published.environment.all_layers()) {
        if (!cache.is_sound(layer.id)) missing[layer.id] = layer.package;
    }
    if (!missing.empty()) fetch_layers(published.address.root, access, missing);
    return cache.save_and_lease(published.environment);
}

}  // namespace

Origin open_published(Workspace& workspace, const Strings& spark_options) {
    const Published published =
        read_or_fetch(parse_published_address(workspace.options().published), access_for(workspace, {}, spark_options));
    const Publication& record = published.record;
    Terms terms{
        .settings = record.settings, .expect = record.expect, .place = Place{published.address.root, record.files}};
    for (const std::string& name : published.environment.secret_names) terms.secrets.push_back({name, name});
    for (const InitScript& script : published.environment.init_scripts)
        terms.time_for_scripts += std::chrono::seconds(script.timeout_seconds);

    const Target target{.name = record.target.name, .spark = record.target.spark, .java = record.target.java};
    Workspace aimed = workspace.with({}, target);
    const Access access = access_for(aimed, terms.settings, spark_options);
    const auto release = [=](Workspace& /*workspace*/, const Vetting& /*vetting*/) {
        // It passed the check when it was published.
        return Release{published.environment, target, terms, [=] { return gather(published, access); }};
    };
    return {aimed, terms, release};
}

}  // namespace fatwood
