#include "route/preinstalled/node_script.hpp"

#include <re2/re2.h>

#include "base/embedded.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

constexpr size_t k_longest_location = 800;

// Without its shebang and what only shellcheck reads.
std::string body_of(const std::string& template_name) {
    Strings lines = split_lines(embedded_file("platforms/" + template_name));
    std::erase_if(lines,
                  [](const std::string& line) { return line.starts_with("#!") || line.starts_with("# shellcheck"); });
    return join(lines, "\n") + "\n";
}

// What PySpark runs on there.
std::string nodes_python(const PlatformExport& request) {
    if (request.platform == Platform::databricks) return "/databricks/python3/bin/python3";
    if (request.platform == Platform::dataproc) return "/opt/conda/default/bin/python";
    return request.target.name.starts_with("emr-") ? "python" + request.target.python : "python3";
}

}  // namespace

std::string name_of(Platform platform) {
    return platform == Platform::databricks ? "databricks" : platform == Platform::emr ? "emr" : "dataproc";
}

// EMR's root volume has only a few gigabytes to spare.
fs::path install_folder(Platform platform) {
    return platform == Platform::emr ? "/mnt/fatwood" : "/opt/fatwood";
}

NodeScript node_script(const PlatformExport& request, const Bundle& bundle) {
    StringMap values{{"CPU", request.target.arch},
                     {"DESCRIPTION", bundle.description.name},
                     {"DESCRIPTION_SHA256", Digest::of_file(bundle.description.source).hex()},
                     {"INSTALLED", install_folder(request.platform)},
                     {"NODES_PYTHON", nodes_python(request)},
                     {"PROGRAM", bundle.programs[0].name},
                     {"PROGRAM_SHA256", Digest::of_file(bundle.programs[0].source).hex()}};
    std::string hook;
    if (request.platform == Platform::databricks) {
        values.insert({{"LOCKED_PYTHON", request.python}, {"VOLUME", request.location}});
        hook = fmt::format("python_hook() {{\n    cat <<'END_OF_HOOK'\n{}END_OF_HOOK\n}}\n\n",
                           embedded_file("platforms/databricks_hook.py"));
    }
    std::string text = fmt::format(
        "#!/bin/bash\n# Installs environment {} on this node. `fatwood export {}` wrote it. It may run again safely.\n",
        request.environment.id().hex().substr(0, 12), name_of(request.platform));
    for (const auto& [name, value] : values) {
        // To shellcheck, a dollar sign or a backquote in single quotes looks like a mistake.
        if (value.find_first_of("$`") != std::string::npos) text += "# shellcheck disable=SC2016\n";
        text += fmt::format("{}={}\n", name, shell_quote(value));
    }
    text += fmt::format("\n{}\n{}{}", body_of("install.sh"), hook, body_of(name_of(request.platform) + ".sh"));
    return {fmt::format("init/fatwood-{}.sh", Digest::of(text).hex().substr(0, 16)), text};
}

bool is_node_script(std::string_view path) {
    static const RE2 k_name(R"(/init/fatwood-[0-9a-f]{16}\.sh$)");
    return RE2::PartialMatch(std::string(path), k_name);
}

std::string checked_location(Platform platform, std::string_view typed) {
    static const RE2 k_volume(R"(/Volumes(/[^/[:cntrl:]]+){3,})");
    // Both vendors' clients would read a wildcard.
    static const RE2 k_bucket(R"((s3|gs)://[a-z0-9][a-z0-9._-]*(/[^/*?#\[\][:cntrl:]]+)*)");
    std::string location(trim(typed));
    while (location.ends_with('/')) location.pop_back();
    const bool is_volume = platform == Platform::databricks;
    if (is_volume && location.starts_with("dbfs:/Volumes/")) location.erase(0, std::size("dbfs:") - 1);
    const std::string example = placeholder_location(platform);
    const Strings parts = split(location, '/');
    if (location.size() <= k_longest_location && location.starts_with(example.substr(0, 3)) &&
        RE2::FullMatch(location, is_volume ? k_volume : k_bucket) && !contains(parts, "..") && !contains(parts, ".")) {
        return location;
    }
    throw Error("'{}' is not a folder in {}", with_public_addresses(typed),
                is_volume                   ? "a Unity Catalog volume"
                : platform == Platform::emr ? "S3"
                                            : "Cloud Storage")
        .with_hint(fmt::format("write it like {}, in at most {} bytes{}", example, k_longest_location,
                               is_volume ? "" : " and with no wildcard or credential"))
        .as_usage();
}

std::string placeholder_location(Platform platform) {
    return platform == Platform::databricks ? "/Volumes/CATALOG/SCHEMA/VOLUME/fatwood"
           : platform == Platform::emr      ? "s3://BUCKET/fatwood"
                                            : "gs://BUCKET/fatwood";
}

}  // namespace fatwood
