#include "source/maven/jars.hpp"

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "binary/zip.hpp"
#include "os/parallel.hpp"
#include "source/addresses.hpp"
#include "source/maven/helper.hpp"
#include "source/maven/maven.hpp"

namespace fatwood::maven {
namespace {

fs::path cached_jar(const SourceContext& context, const std::string& sha256) {
    return cache_folder(context) / "jars" / (Digest::from_hex(sha256).hex() + ".jar");
}

// Also proves that the bytes are a jar.
bool has_python(std::string_view bytes, const fs::path& path) {
    try {
        return std::ranges::any_of(ZipReader(bytes).entries(), [](const ZipEntry& entry) {
            return entry.name.ends_with(".py") && !entry.name.starts_with("META-INF/");
        });
    } catch (const Error& cause) {
        const bool is_page = trim(bytes.substr(0, 64)).starts_with('<');
        throw Error("{} is not a jar", path)
            .with_detail(is_page ? "it is an HTML page or other markup" : cause.what())
            .with_code("file-damaged")
            .with_hint("remove it, and build or download it again");
    }
}

fs::path local_path(const Manifest& manifest, const std::string& name) {
    fs::path path = manifest.folder() / name;
    if (!fs::is_regular_file(path)) {
        throw Error("there is no jar at {}", public_text(name))
            .with_code("jar-missing")
            .with_hint(fmt::format("`jars` takes files on this machine, relative to {}", manifest.folder()));
    }
    return path;
}

void fetch(const SourceContext& context, const LockedPackages& packages) {
    context.reporter.status(fmt::format("Fetching {}", counted(packages.size(), "jar")));
    std::vector<Coordinate> wanted;
    uint64_t bytes = 0;
    for (const LockedPackage& package : packages) {
        wanted.push_back(coordinate_of(package.name, package.version));
        bytes += package.size;
    }
    const Json reply = ask_helper(context, helper_request(context, "fetch", wanted), bytes);
    parallel_for(packages.size(), [&](size_t i) {
        LockedPackage found = packages[i];
        admit_jar(context, reply["nodes"].items().at(i)["file"].text(), found);
        if (found.sha256 != packages[i].sha256) throw changed_jar_error(packages[i], found.sha256);
    });
}

}  // namespace

void admit_jar(const SourceContext& context, const fs::path& download, LockedPackage& package) {
    // The link comes first, since another process may replace the download at any time.
    const TempDir scratch(cache_folder(context) / "tmp");
    const fs::path link = scratch.path() / "jar";
    std::error_code cannot_link;
    fs::create_hard_link(download, link, cannot_link);
    if (cannot_link) fs::copy_file(download, link);

    const MappedFile jar(link);
    if (has_python(jar.bytes(), download)) package.details["python"] = "true";
    package.sha256 = Digest::of(jar.bytes()).hex();
    package.size = jar.bytes().size();
    fs::create_directories(cache_folder(context) / "jars");
    fs::rename(link, cached_jar(context, package.sha256));
}

Error changed_jar_error(const LockedPackage& locked, const std::string& sha256) {
    return Error("{} is not the jar that was locked", coordinate_of(locked.name, locked.version).text())
        .with_detail("locked SHA-256:  " + locked.sha256)
        .with_detail("fetched SHA-256: " + sha256)
        .with_code("artifact-unresolved")
        .with_hint(fmt::format("if it was republished on purpose: fatwood lock --upgrade {}", locked.name));
}

Strings local_jar_names(const Manifest& manifest) {
    Strings names;
    const auto add = [&](const fs::path& name) {
        if (!contains(names, name.lexically_normal().string())) names.push_back(name.lexically_normal());
    };
    for (const fs::path typed : manifest.maven.jars) {
        bool matched = false;
        if (contains(typed.filename().string(), "*")) {
            for (const fs::path& file : list_folder(manifest.folder() / typed.parent_path())) {
                if (file.extension() != ".jar" ||
                    !matches_wildcard(typed.filename().string(), file.filename().string()))
                    continue;
                add(typed.parent_path() / file.filename());
                matched = true;
            }
        }
        if (!matched) add(typed);
    }
    return names;
}

LockedPackages local_jars(const Manifest& manifest) {
    LockedPackages packages;
    std::set<std::string> files;
    for (const std::string& name : local_jar_names(manifest)) {
        const fs::path path = local_path(manifest, name);
        has_python(MappedFile(path).bytes(), name);
        // Spark's lists cannot hold a comma, nor a class path a colon.
        std::string file = path.stem().string() + ".jar";
        std::ranges::replace_if(
            file, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
        while (!files.insert(file).second) file = fmt::format("{}_{}", packages.size(), file);
        packages.push_back({.ecosystem = Ecosystem::maven,
                            .name = name,
                            .version = "local",
                            .source = name,
                            .file = file,
                            .requested = true});
    }
    return packages;
}

bool holds_python(const SourceContext& context, const LockedPackage& package) {
    if (!is_local(package)) return package.details.contains("python");
    return has_python(MappedFile(local_path(context.manifest, package.source)).bytes(), package.source);
}

std::vector<fs::path> jar_paths(const SourceContext& context, const LockedPackages& packages) {
    std::vector<fs::path> paths;
    LockedPackages lacking;
    for (const LockedPackage& package : packages) {
        paths.push_back(is_local(package) ? local_path(context.manifest, package.source)
                                          : cached_jar(context, package.sha256));
        if (!fs::exists(paths.back())) lacking.push_back(package);
    }
    if (!lacking.empty()) fetch(context, lacking);
    return paths;
}

std::vector<StagedPackage> stage(const SourceContext& context, const StageRequest& request) {
    LockedPackages with_jar = request.packages;
    std::erase_if(with_jar, [](const LockedPackage& package) { return package.file.empty(); });
    // A damaged copy becomes a miss.
    parallel_for(with_jar.size(), [&](size_t i) {
        if (is_local(with_jar[i])) return;
        const fs::path jar = cached_jar(context, with_jar[i].sha256);
        if (fs::exists(jar) && Digest::of_file(jar).hex() != with_jar[i].sha256) fs::remove(jar);
    });
    const std::vector<fs::path> paths = jar_paths(context, with_jar);
    auto path = paths.begin();
    std::vector<StagedPackage> staged;
    for (const LockedPackage& package : request.packages) {
        staged.emplace_back();
        if (!package.file.empty())
            staged.back().files.push_back({.path = path_in_environment(package), .source = *path++});
    }
    return staged;
}

}  // namespace fatwood::maven
