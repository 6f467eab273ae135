#include "os/parallel.hpp"
#include "source/apt/apt.hpp"
#include "source/apt/caveats.hpp"
#include "source/apt/client.hpp"

namespace fatwood::apt {
namespace {

// Raise it with any change to what staging makes of a package.
constexpr const char* k_recipe_version = "1";

LockedPackages shipped_packages(const Lock& lock) {
    LockedPackages packages = lock.of(Ecosystem::apt);
    std::erase_if(packages, [](const LockedPackage& package) { return !package.is_shipped(); });
    return packages;
}

fs::path cached_path(const SourceContext& context, const Digest& hash) {
    return context.cache / "apt-v1" / "debs" / (hash.hex() + ".deb");
}

fs::path cached_path(const SourceContext& context, const LockedPackage& package) {
    return cached_path(context, Digest::from_hex(package.sha256));
}

LockedPackages not_cached(const SourceContext& context, LockedPackages packages) {
    std::erase_if(packages, [&](const LockedPackage& package) {
        const fs::path path = cached_path(context, package);
        return fs::exists(path) && Digest::of_file(path) == Digest::from_hex(package.sha256);
    });
    return packages;
}

// Files go into the cache under their own hash, so one that is not the lock's is never used.
Outcome download(const SourceContext& context, const Client& client, const LockedPackages& packages) {
    const TempDir folder(context.cache / "apt-v1" / "debs");
    Strings arguments{"download", "--"};
    for (const LockedPackage& package : packages) arguments.push_back(package.name + "=" + package.version);
    Outcome outcome = client.call("apt-get", arguments, folder.path());
    for (const fs::path& file : list_folder(folder.path()))
        fs::rename(file, cached_path(context, Digest::of_file(file)));
    return outcome;
}

void fetch(const SourceContext& context, const LockedPackages& packages) {
    LockedPackages missing = not_cached(context, packages);
    if (missing.empty()) return;
    if (context.network == Network::offline) {
        throw Error("the apt package {} is not in the cache", missing[0].name)
            .with_hint("run this once without --offline");
    }
    Client client(context);
    context.reporter.status(fmt::format("Downloading {}", counted(missing.size(), "apt package")));
    download(context, client, missing);
    missing = not_cached(context, missing);
    if (missing.empty()) return;

    // The lock may come from a machine with newer lists.
    client.update();
    const Outcome outcome = download(context, client, missing);
    missing = not_cached(context, missing);
    if (missing.empty()) return;
    const LockedPackage& package = missing.front();
    if (outcome.ok()) {
        throw Error("the archive's {} does not have the SHA-256 that the lock gives", package.file)
            .with_hint(fmt::format("if you trust the change, run `fatwood lock --upgrade {}`", package.name));
    }
    throw Error("cannot download the apt package {} {}", package.name, package.version)
        .with_detail(last_lines(outcome.errors, 8))
        .with_code("artifact-unresolved")
        .with_hint(fmt::format("archives drop superseded versions; `fatwood lock --upgrade {}` takes the current one",
                               package.name));
}

}  // namespace

std::vector<StagedPackage> stage(const SourceContext& context, const StageRequest& request) {
    const LockedPackages packages = shipped_packages(request.lock);
    fetch(context, packages);

    std::vector<Unpacked> unpacked(packages.size());
    parallel_for(packages.size(), [&](size_t index) {
        const LockedPackage& package = packages[index];
        const fs::path folder = request.scratch / fmt::format("deb-{}", index);
        run_checked({.arguments = {"dpkg-deb", "--raw-extract", cached_path(context, package), folder}},
                    "unpack " + package.file);
        unpacked[index] = read_unpacked(package.name, folder);
    });
    add_alternatives(unpacked);
    for (const std::string& warning : caveats(unpacked, shipped_paths(unpacked))) context.reporter.warning(warning);
    add_private_libraries(unpacked);

    const std::set<std::string> shipped = shipped_paths(unpacked);
    std::vector<StagedPackage> staged;
    for (const LockedPackage& wanted : request.packages) {
        Unpacked& package = unpacked.at(std::ranges::find(unpacked, wanted.name, &Unpacked::name) - unpacked.begin());
        relocate(package, shipped);
        staged.push_back({std::move(package.files)});
    }
    return staged;
}

std::string recipe(const Lock& lock) {
    std::string hashes;
    for (const LockedPackage& package : shipped_packages(lock)) hashes += package.sha256;
    return digest_of_fields({k_recipe_version, hashes}).hex();
}

}  // namespace fatwood::apt
