#include <set>

#include "cli/command.hpp"
#include "resolve/graph.hpp"
#include "workspace/locking.hpp"

namespace fatwood {
namespace {

using Packages = DependencyGraph::Packages;

Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json package_json(const LockedPackage& package) {
    return Json::object({{"key", package.key()},
                         {"ecosystem", name_of(package.ecosystem)},
                         {"name", package.name},
                         {"version", package.version},
                         {"requested", package.requested},
                         {"supplied", text_or_null(package.supplied)}});
}

Strings keys_of(const Packages& packages) {
    Strings keys;
    for (const LockedPackage* package : packages) keys.push_back(package->key());
    return keys;
}

size_t depth_of(const Invocation& call) {
    if (!call.has("--depth")) return SIZE_MAX;
    const std::optional<int64_t> depth = parse_integer(call.value("--depth"));
    if (!depth || *depth < 0)
        throw Error("--depth takes a number from 0 up, not '{}'", call.value("--depth")).as_usage();
    return static_cast<size_t>(*depth);
}

// A list with edges and not a nested tree, which could be exponentially larger than the lock.
Json tree_json(const DependencyGraph& graph, const Packages& top, size_t depth) {
    std::set<const LockedPackage*> shown;
    for (const DependencyGraph::Line& line : graph.outline(top, depth)) shown.insert(line.package);
    Json packages = Json::array();
    for (const LockedPackage* package : shown) {
        Json edges = Json::array();
        for (const LockedPackage* next : graph.dependencies(*package)) {
            edges.push(
                Json::object({{"key", next->key()}, {"wanted", text_or_null(other_version_wanted(*next, package))}}));
        }
        packages.push(package_json(*package).set("dependencies", edges));
    }
    return Json::object({{"roots", keys_of(top)}, {"packages", packages}});
}

void print_tree(Console& console, const DependencyGraph& graph, const Packages& top, size_t depth) {
    bool any_repeated = false;
    for (const Ecosystem ecosystem : {Ecosystem::conda, Ecosystem::pypi, Ecosystem::maven, Ecosystem::apt}) {
        Packages own = top;
        std::erase_if(own, [&](const LockedPackage* package) { return package->ecosystem != ecosystem; });
        if (!own.empty()) console.print(name_of(ecosystem));
        for (const DependencyGraph::Line& line : graph.outline(own, depth)) {
            const Ecosystem from = line.package->ecosystem;
            console.print(fmt::format("{}{}{}{}", line.indent, describe_package(*line.package, line.parent),
                                      from == ecosystem ? "" : fmt::format(" [{}]", name_of(from)),
                                      line.repeated ? " (*)" : ""));
            any_repeated = any_repeated || line.repeated;
        }
    }
    if (any_repeated) console.print("(*) its dependencies are shown above");
}

int tree(Invocation& call) {
    const size_t depth = depth_of(call);
    call.workspace.require_manifest();
    const Lock lock = ensure_lock(call.workspace);
    const DependencyGraph graph(lock);
    const Packages top = call.has("NAME") ? graph.find(call.value("NAME")) : graph.roots();
    if (call.wants_json()) {
        call.console.print_json(tree_json(graph, top, depth).set("target", call.workspace.target().name));
    } else {
        call.console.print(
            fmt::format("{} locked for {}", counted(lock.packages.size(), "package"), call.workspace.target().name));
        print_tree(call.console, graph, top, depth);
    }
    return 0;
}

Json why_json(const DependencyGraph& graph, const LockedPackage& package) {
    Json reasons = Json::array();
    for (const LockedPackage* parent : graph.dependents(package)) {
        reasons.push(Json::object({{"chain", keys_of(graph.chain_to(*parent))},
                                   {"wanted", text_or_null(other_version_wanted(package, parent))}}));
    }
    return package_json(package).set("wanted_by", reasons);
}

void print_why(Console& console, const DependencyGraph& graph, const LockedPackage& package) {
    console.print(fmt::format("{} [{}]", describe_package(package, nullptr), name_of(package.ecosystem)));
    if (package.requested) {
        console.print("  the manifest asks for it");
    } else if (graph.dependents(package).empty()) {
        console.print("  fatwood adds it for the manifest's other packages");
    }
    for (const LockedPackage* parent : graph.dependents(package)) {
        Strings steps;
        for (const LockedPackage* step : graph.chain_to(*parent)) steps.push_back(step->name + " " + step->version);
        steps.push_back(describe_package(package, parent));
        console.print("  " + join(steps, " -> "));
    }
}

int why(Invocation& call) {
    call.workspace.require_manifest();
    const Lock lock = ensure_lock(call.workspace);
    const DependencyGraph graph(lock);
    const Packages found = graph.find(call.value("NAME"));
    if (call.wants_json()) {
        Json packages = Json::array();
        for (const LockedPackage* package : found) packages.push(why_json(graph, *package));
        call.console.print_json(Json::object({{"packages", packages}, {"target", call.workspace.target().name}}));
    } else {
        for (const LockedPackage* package : found) print_why(call.console, graph, *package);
    }
    return 0;
}

const Registration k_tree({
    .name = "tree",
    .summary = "Show the locked packages, with evicted versions and what the cluster supplies",
    .examples = "fatwood tree\nfatwood tree --depth 1\nfatwood tree pandas",
    .parameters = {{"NAME", "Show only this package and what it needs", Takes::one_value},
                   {"--depth", "Show this many levels of dependencies", Takes::one_value}},
    .run = tree,
});

const Registration k_why({
    .name = "why",
    .summary = "Show what brings a package into the environment",
    .examples = "fatwood why numpy\nfatwood why slf4j-api\nfatwood why maven:com.google.guava:guava",
    .parameters = {{"NAME", "A package of any ecosystem", Takes::one_value, true}},
    .run = why,
});

}  // namespace
}  // namespace fatwood
