#include "source/apt/client.hpp"

#include <set>

#include "machine/system.hpp"
#include "source/addresses.hpp"

namespace fatwood::apt {
namespace {

constexpr const char* k_use_conda = "take the packages from conda-forge, under [conda]: they run on any distribution";

bool is_debian_family(std::string_view os) {
    return os.starts_with("debian-") || os.starts_with("ubuntu-");
}

}  // namespace

std::string debian_arch(const Target& target) {
    return target.arch == "aarch64" ? "arm64" : "amd64";
}

void require_debian_family(const Target& target) {
    if (target.os.empty()) {
        throw Error("[apt] needs to know the nodes' distribution, and the target {} names none", target.name)
            .with_hint(
                "set `os` under [target], such as \"debian-12\" or \"ubuntu-22.04\", or use `fatwood target capture`")
            .as_usage();
    }
    if (!is_debian_family(target.os)) {
        throw Error("[apt] is for Debian and Ubuntu, but the target {} runs {}", target.name, target.os)
            .with_hint(k_use_conda)
            .as_usage();
    }
}

Client::Client(const SourceContext& context) : m_context(context) {
    require_debian_family(context.target);
    if (!find_program("apt-get")) {
        throw Error("[apt] needs apt-get on this machine, and there is none")
            .with_hint(fmt::format("run fatwood in a container of {}, or {}", context.target.os, k_use_conda));
    }
    const std::string key = digest_of_fields({context.target.os, context.target.arch, variable("APT_CONFIG")}).hex();
    m_state = fs::absolute(context.cache) / "apt-v1" / ("state-" + key.substr(0, 16));
    m_lock = lock_file(m_state / "in-use");
    fs::create_directories(m_state / "lists/partial");
    fs::create_directories(m_state / "archives/partial");
    write_configuration();
    set_installed({});
    set_preferred({});
}

// Only a file can clear a list, such as the hooks that the system's own configuration runs after an update.
void Client::write_configuration() const {
    write_file(m_state / "apt.conf", fmt::format(R"(#clear APT::Update;
#clear APT::Install;
#clear APT::Architectures;
#clear AptCli::Hooks;
#clear DPkg;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::DEP-11-icons-small;
#clear Acquire::IndexTargets::deb::DEP-11-icons;
#clear Acquire::IndexTargets::deb::CNF;
#clear Acquire::IndexTargets::deb::Contents-deb;
APT::Architecture "{0}";
APT::Architectures {{ "{0}"; }};
APT::Install-Recommends "false";
APT::Install-Suggests "false";
APT::Cmd::Pattern-Only "true";
APT::Get::Upgrade-By-Source-Package "false";
APT::Get::Always-Include-Phased-Updates "true";
Acquire::Languages "none";
Acquire::GzipIndexes "false";
Debug::NoLocking "true";
Dir::Cache::archives "archives";
Dir::Cache::pkgcache "packages.bin";
Dir::Cache::srcpkgcache "sources.bin";
Dir::Log "/dev/null";
)",
                                                 debian_arch(m_context.target)));
}

Outcome Client::call(const std::string& program, const Strings& arguments, const fs::path& folder) const {
    Command command{.arguments = {program, "-q", "-c", m_state / "apt.conf"}, .variables = current_variables()};
    for (const auto& [setting, name] : StringMap{{"Dir::Cache", ""},
                                                 {"Dir::Etc::preferences", "preferences"},
                                                 {"Dir::State::extended_states", "extended-states"},
                                                 {"Dir::State::lists", "lists"},
                                                 {"Dir::State::status", "status"}}) {
        command.arguments.insert(command.arguments.end(), {"-o", fmt::format("{}={}", setting, m_state / name)});
    }
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    (*command.variables)["LC_ALL"] = "C";
    command.folder = folder;
    Outcome outcome = run(command);
    outcome.errors = public_text(outcome.errors);
    return outcome;
}

void Client::update() {
    if (m_context.network == Network::online) {
        m_context.reporter.status("Fetching apt's package lists");
        const Outcome outcome = call("apt-get", {"-o", "APT::Update::Error-Mode=any", "update"});
        if (!outcome.ok()) {
            throw Error("cannot fetch apt's package lists")
                .with_detail(last_lines(outcome.errors, 8))
                .with_code("repository-unreachable")
                .with_hint("fatwood uses this machine's apt sources, proxies and credentials; check them");
        }
    }
    require_target_distribution();
}

void Client::require_target_distribution() const {
    const Strings lists = split_lines(
        call("apt-get", {"indextargets", "--format", "$(ORIGIN)|$(VERSION)", "Identifier: Packages"}).output);
    if (lists.empty()) {
        const bool is_offline = m_context.network == Network::offline;
        throw Error("apt has no package lists for {}", debian_arch(m_context.target))
            .with_hint(is_offline ? "run this once without --offline" : "check this machine's apt sources");
    }
    std::set<std::string> releases;
    for (const std::string& list : lists) {
        const auto [origin, version] = split_once(list, '|');
        const std::string number = version.substr(0, version.find_first_not_of("0123456789."));
        const std::string os = os_from_release_file(fmt::format("ID={}\nVERSION_ID={}", to_lower(origin), number));
        if (is_debian_family(os)) releases.insert(os);
    }
    // A company's own archive may name no distribution.
    if (releases.empty()) releases.insert(own_os());
    const std::string& os = m_context.target.os;
    if (releases.contains(os)) return;
    throw Error("the target runs {}, but this machine's apt sources are for {}", os,
                join({releases.begin(), releases.end()}, " and "))
        .with_hint(
            fmt::format("run fatwood in a container of {0}, set APT_CONFIG to a configuration with {0}'s sources, "
                        "or {1}",
                        os, k_use_conda));
}

void Client::set_installed(const Records& installed) const {
    write_file(m_state / "status", format_status(installed));
    // apt tells a changed status only by its size and whole second.
    fs::remove(m_state / "packages.bin");
}

void Client::set_preferred(const LockedPackages& packages) const {
    std::string text;
    for (const LockedPackage& package : packages) {
        text += fmt::format("Package: {}\nPin: version {}\nPin-Priority: 995\n\n", package.name, package.version);
    }
    // This file takes the place of the system's; its preferences.d is read as always.
    write_file(m_state / "preferences", text + read_file_if_present("/etc/apt/preferences").value_or(""));
}

Outcome Client::simulate(const Strings& requests) const {
    Strings arguments{"--simulate", "--allow-downgrades", "--allow-remove-essential", "install", "--"};
    arguments.insert(arguments.end(), requests.begin(), requests.end());
    return call("apt-get", arguments);
}

Records Client::planned(const Outcome& simulation) const {
    Strings arguments{"show"};
    for (const std::string& line : split_lines(simulation.output)) {
        // Inst NAME [OLD] (NEW ARCHIVE [ARCH])
        const Strings words = split_words(line);
        const Strings chosen = split_words(split_once(line, '(').second);
        if (line.starts_with("Inst ") && !chosen.empty()) arguments.push_back(words[1] + "=" + chosen[0]);
    }
    if (arguments.size() == 1) return {};
    const Outcome shown = call("apt-cache", arguments);
    if (!shown.ok()) throw Error("cannot read apt's package lists").with_detail(last_lines(shown.errors, 8));
    return parse_records(shown.output);
}

}  // namespace fatwood::apt
