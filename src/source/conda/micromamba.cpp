#include "source/conda/micromamba.hpp"

#include <re2/re2.h>

#include "base/digest.hpp"
#include "base/embedded.hpp"
#include "base/files.hpp"
#include "machine/system.hpp"
#include "source/addresses.hpp"
#include "source/conda/channels.hpp"

namespace fatwood::conda {
namespace {

constexpr const char* k_install_hint = "install micromamba on the PATH, or set FATWOOD_MICROMAMBA_URL to a mirror";

// The address goes on standard input, as a mirror's may hold a password.
void download(const std::string& url, const fs::path& output) {
    Command command;
    if (find_program("curl")) {
        command.arguments = {"curl", "-fsSL", "--connect-timeout", "30", "--output", output, "--config", "-"};
        command.input = "url = " + Json(url).dump();
    } else {
        command.arguments = {"wget", "-nv", "--timeout=30", "--tries=2", "--output-document", output, "-i", "-"};
        command.input = url;
    }
    try {
        run_checked(command, "fetch micromamba from " + public_text(url));
    } catch (Error& error) {
        if (error.exit_status == 1) error.with_code("repository-unreachable").with_hint(k_install_hint);
        throw;
    }
}

}  // namespace

fs::path find_micromamba(const fs::path& cache, Network network, Reporter& reporter) {
    if (const auto found = find_program("micromamba")) return fs::absolute(*found);

    const Json release = Json::parse(embedded_file("micromamba.json"), "micromamba.json");
    const std::string& version = release["version"].text();
    const std::string platform = platform_of(own_arch());
    const std::string& expected = release["sha256"][platform].text();
    fs::path program = cache / "micromamba-v1" / version / "micromamba";
    if (fs::exists(program) && Digest::of_file(program).hex() == expected) return program;
    if (network == Network::offline) {
        throw Error("micromamba is neither on the PATH nor in the cache").with_hint("run once without --offline");
    }

    reporter.status(fmt::format("micromamba is not on the PATH: fetching {} into the cache", version));
    const std::string mirror = variable("FATWOOD_MICROMAMBA_URL");
    const std::string url =
        fmt::format("{}/{}/micromamba-{}", mirror.empty() ? release["releases"].text() : mirror, version, platform);
    const TempDir scratch(program.parent_path());
    const fs::path draft = scratch.path() / "micromamba";
    download(url, draft);
    if (const std::string actual = Digest::of_file(draft).hex(); actual != expected) {
        throw Error("the file at {} is not micromamba {}", public_text(url), version)
            .with_detail(fmt::format("expected SHA-256 {}\nreceived SHA-256 {}", expected, actual))
            .with_hint(k_install_hint);
    }
    fs::permissions(draft, fs::perms(0755));
    fs::rename(draft, program);
    return program;
}

fs::path cache_folder(const SourceContext& context) {
    return context.cache / "conda-v1";
}

Command micromamba(const SourceContext& context, const fs::path& downloads, const Strings& arguments) {
    Command command{.arguments = {find_micromamba(context.cache, context.network, context.reporter)},
                    .variables = current_variables(),
                    .folder = context.manifest.folder()};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    StringMap& variables = *command.variables;
    // An environment that happens to be active has no say.
    variables.erase("CONDA_PREFIX");
    variables.erase("CONDA_DEFAULT_ENV");
    // It is read as a list in YAML, where a bracket or a # would end the path. The cache's path holds no quote.
    variables["CONDA_PKGS_DIRS"] = fmt::format("'{}'", downloads);
    variables["MAMBA_ADD_PIP_AS_PYTHON_DEPENDENCY"] = "false";
    variables["MAMBA_REGISTER_ENVS"] = "false";
    context.reporter.verbose("micromamba " + public_text(join(arguments, " ")));
    return command;
}

Command with_specs(const SourceContext& context, const fs::path& scratch, const fs::path& downloads, Strings channels,
                   const Strings& specs) {
    const Target& target = context.target;
    replace_file(scratch / "prefix/conda-meta/history", "", Durability::survives_kill);
    // In a file, because a channel's address may hold a token. JSON is YAML.
    if (!contains(channels, "defaults")) channels.emplace_back("nodefaults");
    write_file(scratch / "wanted.yml", Json::object({{"channels", channels}, {"dependencies", specs}}).dump());
    Command command = micromamba(context, downloads,
                                 {"install", "--yes", "--override-channels", "--prefix", scratch / "prefix",
                                  "--platform", platform_of(target.arch), "--file", scratch / "wanted.yml"});
    if (context.network == Network::offline) command.arguments.emplace_back("--offline");
    // Without these, this machine's own facts would decide what the cluster gets.
    StringMap& variables = *command.variables;
    variables["CONDA_OVERRIDE_GLIBC"] = target.glibc.empty() ? "2.28" : target.glibc;
    variables["CONDA_OVERRIDE_CUDA"] = target.cuda;
    variables["CONDA_OVERRIDE_LINUX"] = "4.18";
    variables["CONDA_OVERRIDE_ARCHSPEC"] = target.arch;
    return command;
}

Answer ask(Command command) {
    command.arguments.emplace_back("--json");
    const Outcome outcome = run(command);
    const bool is_json = trim(outcome.output).starts_with('{');
    Answer answer{outcome.ok(), is_json ? Json::parse(outcome.output, "micromamba's answer") : Json()};
    Strings messages{outcome.errors};
    for (const Json& entry : answer.json["log_history"].items()) {
        if (!contains(messages, entry["message"].text())) messages.push_back(entry["message"].text());
    }
    // Its advice is about its own cache and commands, and would mislead here.
    static const RE2 k_boilerplate(
        R"(^\s*($|Could not solve for|Security Warning|Retrying in|Multiple errors|If you |Please try|https://github))");
    for (const std::string& line : split_lines(join(messages, "\n"))) {
        if (!RE2::PartialMatch(line, k_boilerplate))
            answer.problems += public_name(line.substr(line.starts_with("    ") ? 4 : 0)) + "\n";
    }
    return answer;
}

std::string platform_of(std::string_view arch) {
    return arch == "x86_64" ? "linux-64" : fmt::format("linux-{}", arch);
}

}  // namespace fatwood::conda
