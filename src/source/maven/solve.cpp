#include <algorithm>

#include "os/parallel.hpp"
#include "source/addresses.hpp"
#include "source/maven/helper.hpp"
#include "source/maven/jars.hpp"
#include "source/maven/maven.hpp"
#include "source/maven/rebuilds.hpp"
#include "source/maven/supplied.hpp"

namespace fatwood::maven {
namespace {

std::string wanted_key(std::string_view parent) {
    return parent.empty() ? "typed" : fmt::format("wanted-by {}", parent);
}

bool puts_own_jars_first(const Manifest& manifest) {
    return std::ranges::any_of(Strings{"driver", "executor"}, [&](const std::string& side) {
        return to_lower(value_or(manifest.spark, "spark." + side + ".userClassPathFirst")) == "true";
    });
}

// Of two versions typed for one package the later counts, so that a profile or --packages can replace one.
std::vector<Coordinate> typed_packages(const SourceContext& context) {
    std::vector<Coordinate> typed;
    for (const std::string& text : context.manifest.maven.packages) {
        Coordinate package = parse_coordinate(text, context.target);
        const auto earlier = std::ranges::find(typed, package.name(), &Coordinate::name);
        if (earlier == typed.end()) {
            typed.push_back(std::move(package));
        } else if (*earlier != package) {
            context.reporter.status(fmt::format("Taking {} in place of {}", package.text(), earlier->version));
            *earlier = std::move(package);
        }
    }
    return typed;
}

Json solve_request(const SourceContext& context, const std::vector<Coordinate>& typed, const Pins& pins) {
    Strings exclude;
    for (const std::string& text : context.manifest.maven.exclude)
        exclude.push_back(parse_exclusion(text, context.target));
    StringMap prefer;
    for (const LockedPackage& pin : pins) {
        if (pin.ecosystem != Ecosystem::maven || is_local(pin) || !pin.is_shipped() ||
            is_snapshot_in_a_folder(context.manifest, pin))
            continue;
        const Coordinate locked = coordinate_of(pin.name, pin.version);
        prefer[locked.group + ":" + locked.artifact] = locked.version;
    }
    return helper_request(context, "solve", typed).set("exclude", exclude).set("prefer", prefer);
}

LockedPackage package_for(const SourceContext& context, const Json& node, const SuppliedJars& supplied) {
    const Coordinate chosen = coordinate_of(node);
    LockedPackage package{.ecosystem = Ecosystem::maven, .name = chosen.name(), .version = chosen.version};
    if (node["supplied"].boolean()) package.supplied = supplied.version_of(chosen.group, chosen.artifact);
    if (!node["spark"].text().empty()) package.details["spark"] = node["spark"].text();
    if (!node["file"].text().empty()) {
        package.file = chosen.file();
        admit_jar(context, node["file"].text(), package);
    }
    return package;
}

// Every node is an edge: from its parent, to whichever version of its artifact was chosen.
void add_edges(const Json::Array& nodes, std::map<std::string, LockedPackage>& packages) {
    for (const Json& node : nodes) {
        LockedPackage& package = packages.at(coordinate_of(node).name());
        std::string parent;
        if (node["parent"].integer() < 0) {
            package.requested = true;
            package.details.emplace("order", std::to_string(&node - nodes.data() + 1));
        } else {
            parent = coordinate_of(nodes.at(static_cast<size_t>(node["parent"].integer()))).name();
            Strings& edges = packages.at(parent).dependencies;
            if (parent != package.name && !contains(edges, package.key())) edges.push_back(package.key());
        }
        if (node["wanted"].text() != package.version) package.details[wanted_key(parent)] = node["wanted"].text();
        if (!node["relocatedFrom"].text().empty()) package.details["relocated-from"] = node["relocatedFrom"].text();
    }
}

LockedPackages packages_from(const SourceContext& context, const Json::Array& nodes, const SuppliedJars& supplied) {
    LockedPackages chosen(nodes.size());
    parallel_for(nodes.size(), [&](size_t i) {
        if (nodes[i]["chosen"].boolean()) chosen[i] = package_for(context, nodes[i], supplied);
    });
    std::map<std::string, LockedPackage> by_name;
    for (const LockedPackage& package : chosen) {
        if (package.name.empty()) continue;
        // One artifact may be wanted both as a POM and as a jar.
        LockedPackage& entry = by_name[package.name];
        if (entry.file.empty()) entry = package;
    }
    add_edges(nodes, by_name);
    LockedPackages packages;
    for (auto& [name, package] : by_name) {
        std::ranges::sort(package.dependencies);
        packages.push_back(std::move(package));
    }
    return packages;
}

// A release does not change. Solving again must not quietly bless other bytes under a version that is already locked.
void refuse_changed_jars(const LockedPackages& packages, const Pins& pins) {
    for (const LockedPackage& package : packages) {
        const auto pin = std::ranges::find(pins, package.key(), &LockedPackage::key);
        if (pin == pins.end() || pin->version != package.version || pin->sha256.empty() || package.sha256.empty() ||
            pin->sha256 == package.sha256 || package.version.ends_with("SNAPSHOT")) {
            continue;
        }
        throw changed_jar_error(*pin, package.sha256);
    }
}

}  // namespace

std::map<std::string, Strings> requests(const Manifest& manifest) {
    std::map<std::string, Strings> asked{{"maven.packages", manifest.maven.packages},
                                         {"maven.exclude", manifest.maven.exclude},
                                         {"maven.jars", local_jar_names(manifest)}};
    for (const std::string& url : manifest.maven.repositories) asked["maven.repositories"].push_back(public_text(url));
    if (!manifest.maven.packages.empty() && puts_own_jars_first(manifest))
        asked["maven.first"] = {"userClassPathFirst"};
    std::erase_if(asked, [](const auto& request) { return request.second.empty(); });
    return asked;
}

LockedPackages solve(const SourceContext& context, const Pins& pins) {
    LockedPackages packages = local_jars(context.manifest);
    for (size_t i = 0; i < packages.size(); ++i) packages[i].details["order"] = std::to_string(i + 1);
    const std::vector<Coordinate> typed = typed_packages(context);
    if (typed.empty()) return packages;

    Json request = solve_request(context, typed, pins);
    SuppliedJars supplied(jars_of_target(context), context.target);
    if (puts_own_jars_first(context.manifest)) supplied.keep_platform_only();
    const Json reply = ask_helper(context, request.set("supplied", supplied.keys()));
    for (LockedPackage& package : packages_from(context, reply["nodes"].items(), supplied)) {
        packages.push_back(std::move(package));
    }
    refuse_changed_jars(packages, pins);
    std::ranges::sort(packages, {}, &LockedPackage::name);
    remember_builds(context, packages, reply["repositories"]);
    return packages;
}

Strings versions(const SourceContext& context, const std::string& name) {
    Coordinate package = parse_coordinate(name, context.target);
    package.version = "[0,)";
    return ask_helper(context, helper_request(context, "versions", {package}))["versions"].strings();
}

std::string version_wanted(const LockedPackage& package, const LockedPackage* parent) {
    return value_or(package.details, wanted_key(parent != nullptr ? parent->name : ""), package.version);
}

}  // namespace fatwood::maven
