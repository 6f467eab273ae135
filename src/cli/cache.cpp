#include "build/cache_upkeep.hpp"
#include "cli/command.hpp"
#include "store/upkeep.hpp"
#include "store/verify.hpp"
#include "workspace/cache_folder.hpp"

namespace fatwood {
namespace {

constexpr int64_t k_default_idle_days = 30;

std::string describe_idle(std::chrono::seconds idle) {
    const auto minutes = static_cast<uint64_t>(idle.count() / 60);
    if (idle == std::chrono::seconds::max()) return "unfinished";
    if (minutes < 60) return counted(minutes, "minute") + " ago";
    return (minutes < 48 * 60 ? counted(minutes / 60, "hour") : counted(minutes / 60 / 24, "day")) + " ago";
}

Json describe_tree(const TreeUsage& tree) {
    constexpr size_t k_named = 3;
    std::vector<LayerRef> layers = tree.record.layers;
    std::ranges::sort(layers, std::greater(), &LayerRef::size);
    Strings largest;
    for (size_t i = 0; i < std::min(layers.size(), k_named); ++i) {
        largest.push_back(fmt::format("{} ({})", layers[i].package, human_bytes(layers[i].size)));
    }
    return Json::object({{"prefix", tree.paths.prefix.native()},
                         {"bytes", StoreUsage{{tree}}.bytes()},
                         {"layers", layers.size()},
                         {"in_use", tree.in_use},
                         {"last_used", tree.in_use ? "in use" : describe_idle(tree.idle)},
                         {"largest", largest}});
}

int show_info(Invocation& call) {
    const Store store = Store::choose({}, call.console);
    const StoreUsage usage = measure_store(store);
    Json parts = Json::object();
    uint64_t cached = 0;
    std::vector<Strings> cache_rows{{"cache " + call.workspace.cache().native(), ""}};
    for (const auto& [name, bytes] : measure_cache(call.workspace.cache())) {
        parts.set(name, bytes);
        cache_rows.push_back({"  " + name, human_bytes(bytes)});
        cached += bytes;
    }
    cache_rows[0][1] = human_bytes(cached);
    Json trees = Json::array();
    std::vector<Strings> tree_rows{{"  environment", "size", "last used", "largest packages"}};
    for (auto tree = usage.trees.rbegin(); tree != usage.trees.rend(); ++tree) {
        const Json json = describe_tree(*tree);
        trees.push(json);
        tree_rows.push_back({"  " + tree->paths.name, human_bytes(static_cast<uint64_t>(json["bytes"].integer())),
                             json["last_used"].text(), join(json["largest"].strings(), ", ")});
    }
    if (call.wants_json()) {
        const Json cache = Json::object({{"path", call.workspace.cache().native()}, {"bytes_by_folder", parts}});
        const Json stored = Json::object({{"path", store.home().native()},
                                          {"bytes", usage.bytes()},
                                          {"limit", store.limit()},
                                          {"environments", trees}});
        call.console.print_json(Json::object({{"cache", cache}, {"store", stored}}));
        return 0;
    }
    call.console.print_table(cache_rows);
    call.console.print(fmt::format("\nstore {}: {} of a limit of {}", store.home(), human_bytes(usage.bytes()),
                                   human_bytes(store.limit())));
    if (!usage.trees.empty()) call.console.print_table(tree_rows);
    if (usage.trees.size() > 1)
        call.console.print("Environments share files, so their sizes add up to more than the store's.");
    return 0;
}

int verify(Invocation& call) {
    const Store store = Store::choose({}, call.console);
    Findings findings;
    const auto add = [&](const Strings& packages, const std::string& place) {
        for (const std::string& package : packages) {
            findings.push_back({.code = "file-damaged",
                                .subject = package,
                                .summary = fmt::format("{} was damaged in {}", package, place),
                                .fix = "none is needed: it has been set aside, and the next job makes it again"});
        }
    };
    add(verify_layers(LayerCache(call.workspace.cache())), "the cache " + call.workspace.cache().native());
    add(verify_store(store), "the store " + store.home().native());
    if (call.wants_json()) {
        call.console.print_json(to_json(findings));
    } else if (findings.empty()) {
        call.console.print("The cache's layers and the store are sound.");
    } else {
        call.console.print_findings(findings);
    }
    return findings.empty() ? 0 : 1;
}

std::chrono::seconds longest_idle(const Invocation& call) {
    constexpr int64_t k_most_days = 36500;
    if (call.has("--all")) return {};
    const auto days = call.has("--older-than") ? parse_integer(call.value("--older-than")) : k_default_idle_days;
    if (!days || *days < 0 || *days > k_most_days) {
        throw Error("--older-than takes a number of days, not '{}'", call.value("--older-than")).as_usage();
    }
    return std::chrono::days(*days);
}

int prune(Invocation& call) {
    const std::chrono::seconds idle = longest_idle(call);
    const Store store = Store::choose({.limit = call.value("--max-size")}, call.console);
    const PruneReport report = prune_store(store, {store.limit(), idle}, Waiting::wait);
    uint64_t cached = prune_layers(LayerCache(call.workspace.cache()), idle);
    if (call.has("--all")) cached += remove_downloads(call.workspace);
    if (call.wants_json()) {
        call.console.print_json(
            Json::object({{"environments", report.trees}, {"store_bytes", report.bytes}, {"cache_bytes", cached}}));
    } else {
        call.console.print(fmt::format("Removed {} ({}) from the store, and {} from the cache.",
                                       counted(report.trees, "environment"), human_bytes(report.bytes),
                                       human_bytes(cached)));
    }
    return 0;
}

const Registration k_info({.name = "cache info",
                           .summary = "Show what takes the room in the cache and the store",
                           .examples = "fatwood cache info\nFATWOOD_STORE=/mnt/fatwood fatwood cache info",
                           .run = show_info});

const Registration k_verify({.name = "cache verify",
                             .summary = "Hash every layer and stored file, and set the damaged ones aside",
                             .examples = "fatwood cache verify",
                             .run = verify});

const Registration k_prune(
    {.name = "cache prune",
     .summary = "Remove environments that have not been used lately",
     .examples = "fatwood cache prune\nfatwood cache prune --older-than 7 --max-size 5GB\nfatwood cache prune --all",
     .parameters = {{"--older-than", "Days without use after which an environment goes (default: 30)",
                     Takes::one_value},
                    {"--max-size", "Also drop the least recently used, until the store fits", Takes::one_value},
                    {"--all", "Remove everything that no running job uses, downloads too"}},
     .run = prune});

}  // namespace
}  // namespace fatwood
