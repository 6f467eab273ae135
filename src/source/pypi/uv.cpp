#include "source/pypi/uv.hpp"

#include <algorithm>

#include "source/addresses.hpp"
#include "source/pypi/project.hpp"
#include "source/pypi/requirement.hpp"

namespace fatwood::pypi {
namespace {

// uv's own limits.
constexpr int64_t k_newest_glibc = 40;

// In variables, as an address may hold a password. The user's own come after the manifest's.
void add_indexes(const Manifest& manifest, StringMap& variables) {
    Strings indexes;
    for (const PythonIndex& index : indexes_of(manifest)) {
        const std::string entry = index_entry(manifest, index);
        if (index.is_default) variables["UV_DEFAULT_INDEX"] = entry;
        if (!index.is_default && !index.is_explicit) indexes.push_back(entry);
    }
    if (variables.contains("UV_INDEX")) indexes.push_back(variables["UV_INDEX"]);
    if (!indexes.empty()) variables["UV_INDEX"] = join(indexes, " ");
}

}  // namespace

std::string index_address(const Manifest& manifest, const PythonIndex& index) {
    return contains(index.url, "://") ? index.url : file_url(fs::weakly_canonical(manifest.folder() / index.url));
}

std::string index_entry(const Manifest& manifest, const PythonIndex& index) {
    return (index.name.empty() ? "" : index.name + "=") + index_address(manifest, index);
}

fs::path find_uv() {
    if (const auto found = find_program("uv", own_executable().parent_path())) return *found;
    if (const auto found = find_program("uv")) return fs::absolute(*found);
    throw Error("cannot find uv, which fatwood needs for packages from PyPI")
        .with_code("command-not-found")
        .with_hint("run `pip install uv`");
}

fs::path cache_folder(const SourceContext& context) {
    return context.cache / "pypi-v1";
}

Command uv(const SourceContext& context, const Strings& arguments) {
    Command command{.arguments = {find_uv()}, .variables = current_variables(), .folder = context.manifest.folder()};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    StringMap& variables = *command.variables;
    // These describe the environment that the user works in, not the one being made.
    for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONHOME", "PYTHONPATH", "UV_PYTHON", "UV_NO_CACHE",
                             "UV_SYSTEM_PYTHON", "UV_MANAGED_PYTHON", "UV_COMPILE_BYTECODE", "FORCE_COLOR"}) {
        variables.erase(name);
    }
    variables["UV_CACHE_DIR"] = cache_folder(context) / "uv";
    variables["UV_NO_WRAP"] = "1";
    variables["NO_COLOR"] = "1";
    // A helper that asked at the terminal would be stopped, and we would wait for ever.
    variables["GIT_TERMINAL_PROMPT"] = "0";
    variables["SSH_ASKPASS_REQUIRE"] = "force";
    variables.try_emplace("SSH_ASKPASS", "false");
    if (context.network == Network::offline) variables["UV_OFFLINE"] = "1";
    add_indexes(context.manifest, variables);
    context.reporter.verbose("uv " + join(arguments, " "));
    return command;
}

std::string platform_of(const Target& target) {
    const int64_t glibc = parse_integer(split_once(version_prefix(target.glibc, 2), '.').second).value_or(28);
    const int64_t known = glibc >= 31 ? std::min(glibc, k_newest_glibc) : glibc >= 28 ? 28 : 17;
    return fmt::format("{}-manylinux_2_{}", target.arch, known);
}

Error uv_error(const SourceContext& context, const std::string& summary, std::string_view said) {
    const auto says = [&](std::initializer_list<std::string_view> signs) {
        return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(said, sign); });
    };
    Error error("{}", summary);
    error.with_detail(public_text(last_lines(said, 40)));
    if (says({"Hash mismatch"})) {
        return error.with_hint("try again; if the file was replaced and you trust it, run `fatwood lock --upgrade`");
    }
    if (says({"401 Unauthorized", "403 Forbidden", "Missing credentials"})) {
        return error.with_code("repository-unreachable").with_hint(k_credentials_hint);
    }
    if (context.network == Network::offline) return error.with_hint("run once without --offline");
    if (says({"Failed to fetch", "error sending request", "Git operation failed"})) {
        return error.with_code("repository-unreachable").with_hint("check the address, the network and the proxy");
    }
    if (says({"Failed to parse", "Couldn't parse"})) return error.as_usage();
    return error.with_code("artifact-unresolved");
}

}  // namespace fatwood::pypi
