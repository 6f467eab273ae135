#include <set>

#include "machine/target_file.hpp"
#include "source/apt/apt.hpp"
#include "source/apt/client.hpp"
#include "source/apt/failure.hpp"

namespace fatwood::apt {
namespace {

// Stands for the cluster's version of a part of glibc that it is not known to have.
constexpr const char* k_absent = "unknown";

struct Request {
    std::string name, version;
};

Request parse_request(const std::string& text) {
    const auto [name, version] = split_once(text, '=');
    Request request{to_lower(trim(name)), std::string(trim(version))};
    // apt would read anything else as a pattern, a file, an option or a removal.
    const auto is_made_of = [](std::string_view word, std::string_view marks) {
        return !word.empty() && std::isalnum(static_cast<unsigned char>(word[0])) != 0 && !word.ends_with('-') &&
               std::ranges::all_of(word,
                                   [&](unsigned char c) { return std::isalnum(c) || marks.find(c) != marks.npos; });
    };
    if (!is_made_of(request.name, "+-.") || (contains(text, "=") && !is_made_of(request.version, "+-.:~*"))) {
        throw Error("'{}' under [apt] is not a package", text)
            .with_hint("give one package in each string, as \"libtiff-dev\" or \"libtiff-dev=4.5.0-6\"")
            .as_usage();
    }
    return request;
}

// Nothing for a preset, whose nodes we have not seen.
std::optional<Records> known_installed(const Target& target) {
    if (target.origin == TargetOrigin::captured) {
        return installed_records(TargetFile(target.file).dpkg_status(), debian_arch(target));
    }
    if (target.origin == TargetOrigin::this_machine && target.os == own_os() && target.arch == own_arch()) {
        return installed_records(own_dpkg_status(), debian_arch(target));
    }
    return std::nullopt;
}

// What even the smallest image of a distribution has: its essential packages, apt, and what they cannot do without.
// A dependency with alternatives is not counted on, since an image may have made the other choice.
Records base_system(const Client& client) {
    const Outcome simulation = client.simulate({"?essential", "apt"});
    if (!simulation.ok()) throw Error("apt cannot find the base system").with_detail(last_lines(simulation.errors, 8));
    const Records planned = client.planned(simulation);
    std::set<std::string> names;
    Strings waiting{"apt"};
    for (const Record& record : planned) {
        if (record.field("Essential") == "yes") waiting.push_back(record.name());
    }
    Records base;
    while (!waiting.empty()) {
        const Record* record = find_provider(planned, waiting.back());
        waiting.pop_back();
        if (record == nullptr || !names.insert(record->name()).second) continue;
        base.push_back(*record);
        for (const Strings& alternatives : record->dependencies()) {
            if (alternatives.size() == 1) waiting.push_back(alternatives[0]);
        }
    }
    return base;
}

// Walks apt's plan from the requests, and so leaves out what it would add only for glibc's sake.
class Closure {
public:
    Closure(const Records& planned, const Records& installed) : m_planned(planned), m_installed(installed) {}

    void add_request(const Request& request) {
        const Record* record = choose({request.name});
        if (record == nullptr) throw Error("apt has no package called '{}'", request.name);
        add(*record).requested = true;
    }

    LockedPackages packages() const {
        LockedPackages packages;
        for (const auto& [name, package] : m_packages) packages.push_back(package);
        return packages;
    }

private:
    const Record* choose(const Strings& alternatives) const {
        for (const Records* records : {&m_planned, &m_installed}) {
            for (const std::string& name : alternatives) {
                if (const Record* record = find_provider(*records, name)) return record;
            }
        }
        return nullptr;
    }

    LockedPackage& add(const Record& record) {
        const auto [place, is_new] = m_packages.try_emplace(record.name());
        LockedPackage& package = place->second;
        if (!is_new) return package;
        package = {.ecosystem = Ecosystem::apt, .name = record.name(), .version = record.version()};
        const Record* own = find_provider(m_installed, record.name());
        if (own == &record || record.is_glibc()) {
            package.supplied = own != nullptr ? own->version() : k_absent;
            return package;
        }
        if (record.field("SHA256").empty()) throw Error("apt's lists give no SHA-256 for {}", record.name());
        package.file = fs::path(record.field("Filename")).filename();
        package.sha256 = Digest::from_hex(record.field("SHA256")).hex();
        package.size = parse_integer(record.field("Size")).value_or(0);
        std::set<std::string> keys;
        for (const Strings& alternatives : record.dependencies()) {
            if (const Record* chosen = choose(alternatives)) keys.insert(add(*chosen).key());
        }
        package.dependencies.assign(keys.begin(), keys.end());
        return package;
    }

    const Records& m_planned;
    const Records& m_installed;
    std::map<std::string, LockedPackage> m_packages;
};

Records plan(const Client& client, const Strings& missing, const Pins& pins, const Target& target) {
    if (missing.empty()) return {};
    LockedPackages preferred;
    std::ranges::copy_if(pins, std::back_inserter(preferred), [](const LockedPackage& package) {
        return package.ecosystem == Ecosystem::apt && package.is_shipped();
    });
    client.set_preferred(preferred);
    Outcome simulation = client.simulate(missing);
    if (!simulation.ok() && !preferred.empty()) {
        client.set_preferred({});
        simulation = client.simulate(missing);
    }
    if (!simulation.ok()) throw explain_failure(client, simulation, target);
    return client.planned(simulation);
}

void warn_about_glibc(const LockedPackages& packages, Reporter& reporter) {
    for (const LockedPackage& package : packages) {
        if (package.supplied != k_absent) continue;
        reporter.warning(fmt::format(
            "apt: {} is part of glibc, which is never shipped, and the target is not known to have it{}", package.name,
            package.name == "libc6-dev" ? "; to compile on nodes that have no compiler, add conda's c-compiler" : ""));
    }
}

}  // namespace

LockedPackages solve(const SourceContext& context, const Pins& pins) {
    std::vector<Request> requests;
    for (const std::string& text : context.manifest.apt_packages) requests.push_back(parse_request(text));
    if (requests.empty()) return {};

    Client client(context);
    client.update();
    std::optional<Records> installed = known_installed(context.target);
    if (!installed) installed = base_system(client);
    client.set_installed(*installed);

    Strings missing;
    for (const auto& [name, version] : requests) {
        const Record* own = find_provider(*installed, name);
        if (own != nullptr && (version.empty() || matches_wildcard(version, own->version()))) continue;
        missing.push_back(version.empty() ? name : name + "=" + version);
    }
    Records planned = plan(client, missing, pins, context.target);
    // apt takes the archive's record of a version for another build than the shortened one in our status.
    std::erase_if(planned, [&](const Record& record) {
        const Record* own = find_provider(*installed, record.name());
        return own != nullptr && own->name() == record.name() && own->version() == record.version();
    });

    Closure closure(planned, *installed);
    for (const Request& request : requests) closure.add_request(request);
    LockedPackages packages = closure.packages();
    warn_about_glibc(packages, context.reporter);
    return packages;
}

Strings lapses(const SourceContext& context, const Lock& lock) {
    LockedPackages taken = lock.of(Ecosystem::apt);
    std::erase_if(taken,
                  [](const LockedPackage& package) { return package.is_shipped() || package.supplied == k_absent; });
    const std::optional<Records> installed = taken.empty() ? std::nullopt : known_installed(context.target);
    Strings lines;
    for (const LockedPackage& package : taken) {
        if (installed && find_provider(*installed, package.name) == nullptr) {
            lines.push_back(fmt::format("the target no longer has the apt package {}", package.name));
        }
    }
    return lines;
}

}  // namespace fatwood::apt
