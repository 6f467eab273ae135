#include "source/conda/fetch.hpp"

#include <condition_variable>
#include <thread>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "os/parallel.hpp"
#include "source/conda/channels.hpp"
#include "source/conda/micromamba.hpp"
#include "source/seal.hpp"

namespace fatwood::conda {
namespace {

constexpr const char* k_record = "info/repodata_record.json";

using PathsByName = std::multimap<std::string, fs::path>;

// micromamba files its downloads under folders named after their addresses.
void find_downloads(const fs::path& folder, PathsByName& found) {
    for (const fs::path& path : list_folder(folder)) {
        std::error_code vanished;
        found.emplace(path.filename(), path);
        if (fs::is_directory(path, vanished) && !fs::exists(path / "info", vanished)) find_downloads(path, found);
    }
}

std::string extracted_name(const LockedPackage& package) {
    const fs::path stem = fs::path(package.file).stem();
    return package.file.ends_with(".tar.bz2") ? stem.stem() : stem;
}

void watch_downloads(const std::stop_token& stop, const fs::path& folder, const LockedPackages& packages,
                     Reporter& reporter) {
    const std::string task = "Downloading " + counted(packages.size(), "conda package");
    uint64_t total = 1;  // reached only at the end, as extraction goes on after the last byte
    for (const LockedPackage& package : packages) total += package.size;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); })) {
        PathsByName found;
        find_downloads(folder, found);
        uint64_t done = 0;
        for (const LockedPackage& package : packages) {
            std::error_code absent;
            const auto file = found.find(package.file);
            const uint64_t size = file == found.end() ? 0 : fs::file_size(file->second, absent);
            done += absent ? 0 : std::min(size, package.size);
        }
        reporter.progress(task, done, total, Unit::bytes);
    }
    reporter.progress(task, total, total, Unit::bytes);
}

Error wrong_hash(const std::string& evidence) {
    return Error("a conda package does not have the SHA-256 that the lock records")
        .with_detail(evidence)
        .with_hint("try again; if the channel has replaced the file and you trust it, run `fatwood lock --upgrade`");
}

Error download_failure(const std::string& said) {
    if (contains(to_lower(said), "sha256") || contains(said, "incorrect downloads")) return wrong_hash(said);
    return Error("cannot download the locked conda packages")
        .with_detail(said)
        .with_code("repository-unreachable")
        .with_hint("check the network, and the mirror and proxy in ~/.condarc");
}

// By address, which needs no index and still works once a channel has withdrawn the package. But micromamba masks the
// credentials of a configured mirror when asked for its address; then it has to look the packages up itself.
Command download_command(const SourceContext& context, const Channels& channels, const LockedPackages& packages,
                         const fs::path& scratch) {
    std::string list = "@EXPLICIT\n";
    Strings sources;
    Strings specs;
    for (const LockedPackage& package : packages) {
        list += fmt::format("{}#{}\n", channels.url_of(package), package.sha256);
        if (!contains(sources, package.source)) sources.push_back(package.source);
        specs.push_back(fmt::format("{} =={} {}", package.name, package.version, value_or(package.details, "build")));
    }
    write_file(scratch / "list.txt", list);
    Command command =
        contains(list, "*****")
            ? with_specs(context, scratch, scratch / "downloads", sources, specs)
            : micromamba(context, scratch / "downloads",
                         {"create", "--yes", "--prefix", scratch / "prefix", "--file", scratch / "list.txt"});
    command.arguments.insert(command.arguments.end(), {"--no-deps", "--no-pin", "--download-only"});
    return command;
}

// Where micromamba extracted the very file that is locked.
std::optional<fs::path> extracted_in(const PathsByName& found, const LockedPackage& package) {
    const auto [first, last] = found.equal_range(extracted_name(package));
    for (auto entry = first; entry != last; ++entry) {
        const std::optional<std::string> record = read_file_if_present(entry->second / k_record);
        if (record && Json::parse(*record, k_record)["sha256"].text() == package.sha256) return entry->second;
    }
    return std::nullopt;
}

// The user's environments are hard links into their own cache, so an edit in one of them changes its files too.
fs::path borrow(const PathsByName& found, const LockedPackage& package, const fs::path& scratch) {
    const std::optional<fs::path> theirs = extracted_in(found, package);
    if (!theirs) throw wrong_hash(package.file);
    const Json paths = Json::parse(read_file_if_present(*theirs / "info/paths.json").value_or("{}"), "paths.json");
    fs::path copy = scratch / package.sha256;
    fs::create_directories(copy);
    for (const LayerInput& file : inputs_from_folder(*theirs)) {
        fs::create_directories((copy / file.path).parent_path());
        fs::copy(*theirs / file.path, copy / file.path, fs::copy_options::copy_symlinks);
        if (!file.source.empty()) fs::last_write_time(copy / file.path, fs::last_write_time(file.source));
    }
    for (const Json& entry : paths["paths"].items()) {
        if (entry["path_type"].text() != "hardlink" || entry["sha256"].is_null()) continue;
        if (Digest::of_file(copy / entry["_path"].text()).hex() == entry["sha256"].text()) continue;
        throw Error("{} has been changed in conda's own cache", *theirs / entry["_path"].text())
            .with_hint(fmt::format("remove {}", *theirs));
    }
    return copy;
}

// Into a private folder, so that neither a kill nor another run can leave half a package in the cache.
void download(const SourceContext& context, const LockedPackages& packages, const fs::path& store) {
    const Channels channels(context);
    const TempDir scratch(cache_folder(context));
    const fs::path downloads = scratch.path() / "downloads";
    {
        const std::jthread watcher(watch_downloads, downloads, std::cref(packages), std::ref(context.reporter));
        const Answer answer = ask(download_command(context, channels, packages, scratch.path()));
        if (!answer.ok) throw download_failure(last_lines(answer.problems, 12));
    }
    PathsByName ours;
    PathsByName theirs;
    find_downloads(downloads, ours);
    for (const LockedPackage& package : packages) {
        std::optional<fs::path> folder = extracted_in(ours, package);
        if (!folder && theirs.empty()) {
            for (const std::string& cache : channels.package_caches()) find_downloads(cache, theirs);
        }
        if (!folder) folder = borrow(theirs, package, scratch.path());
        fs::remove(*folder / k_record);  // it holds the address, credentials and all
        publish_sealed(*folder, store / package.sha256);
    }
}

}  // namespace

std::vector<fs::path> fetch(const SourceContext& context, const LockedPackages& packages) {
    const fs::path store = cache_folder(context) / "packages";
    std::vector<fs::path> folders;
    for (const LockedPackage& package : packages) folders.push_back(store / Digest::from_hex(package.sha256).hex());

    std::vector<char> is_there(packages.size());
    parallel_for(packages.size(), [&](size_t i) { is_there[i] = is_intact(folders[i]); });
    LockedPackages missing;
    for (size_t i = 0; i < packages.size(); ++i) {
        if (is_there[i]) continue;
        if (context.network == Network::offline) {
            throw Error("{} is not in the cache", packages[i].file).with_hint("run once without --offline");
        }
        if (fs::exists(folders[i]))
            context.reporter.warning(packages[i].file + " is damaged in the cache: fetching it again");
        missing.push_back(packages[i]);
    }
    if (!missing.empty()) download(context, missing, store);
    return folders;
}

}  // namespace fatwood::conda
