#include "diagnose/capture.hpp"

#include <unistd.h>

#include <set>

#include "diagnose/inspection.hpp"
#include "machine/target_file.hpp"
#include "project/captured.hpp"

namespace fatwood {
namespace {

void require_writable(const fs::path& file) {
    const fs::path folder = fs::absolute(file).parent_path();
    if (access(folder.c_str(), W_OK) != 0) throw system_error("write in", folder).as_usage();
    if (!fs::exists(file)) return;
    if (fs::is_regular_file(file) && (fs::is_empty(file) || is_target_file(file))) return;
    throw Error("{} exists and is not a target file", file).with_hint("choose another name, or remove it").as_usage();
}

// The manifest may already name the file that is about to be written.
Manifest without_unusable_target(Manifest manifest) {
    try {
        if (!manifest.target.file.empty()) captured_target(manifest);
    } catch (const Error&) {
        manifest.target = {};
    }
    return manifest;
}

// Everything of a node that the lock or the check depends on, as words that can be compared.
std::set<std::string> traits_of(const TargetFile& file) {
    std::set<std::string> traits;
    for (const auto& [fact, value] : file.facts()) {
        if (fact != "cpu") traits.insert(fact + " " + value);
    }
    for (const std::string& name : file.jar_names()) traits.insert(name);
    for (const auto& [name, versions] : file.libraries()) traits.insert(name);
    for (const auto& [name, version] : file.python_packages()) traits.insert(name + " " + version);
    for (const std::string& line : split_lines(file.dpkg_status())) {
        if (line.starts_with("Package: ")) traits.insert("the apt package" + split_once(line, ':').second);
    }
    return traits;
}

// What another node has in addition does no harm.
void note_drift(const std::set<std::string>& captured, const TargetFile& other, const std::string& node,
                Findings& drift) {
    constexpr size_t k_most_shown = 6;
    Strings lacking;
    std::ranges::set_difference(captured, traits_of(other), std::back_inserter(lacking));
    if (lacking.empty()) return;
    const Strings evidence{"not there: " + some_of(lacking, k_most_shown)};
    auto same = std::ranges::find(drift, evidence, &Finding::evidence);
    if (same == drift.end()) {
        same = drift.insert(same, {.code = "node-drift",
                                   .severity = Severity::warning,
                                   .summary = "some executors lack what the captured one has",
                                   .evidence = evidence,
                                   .fix = "make the nodes alike, or capture on the kind of node that has least"});
    }
    same->nodes.push_back(node);
}

}  // namespace

Capture capture_target(Workspace& workspace, const fs::path& file, const Strings& spark_options) {
    require_writable(file);
    Workspace usable = workspace.with(without_unusable_target(workspace.manifest()));
    InspectionResult result =
        inspect_cluster(usable, {.spark_options = spark_options,
                                 .order = {"survey", Json::object()},
                                 .first_executor = NodeOrder{"survey", Json::object({{"classes", true}})}});
    std::erase_if(result.nodes, std::mem_fn(&NodeAnswer::is_driver));

    const TempDir scratch(workspace.cache() / "tmp");
    const auto open_answer = [&](const NodeAnswer& node) {
        const fs::path path = scratch.path() / "answer";
        replace_file(path, node.output, Durability::survives_kill);
        return TargetFile(path);
    };
    const NodeAnswer& first =
        *std::ranges::max_element(result.nodes, {}, [](const auto& node) { return node.output.size(); });
    if (first.output.empty() || open_answer(first).class_path_index().empty()) {
        Error error("no executor gave a whole survey");
        for (const NodeAnswer& node : result.nodes) {
            if (!node.silence.empty()) error.with_detail(node.name() + ": " + node.silence);
        }
        throw error.with_hint("-v shows all of Spark's output");
    }

    Capture capture{.node = first.name()};
    const std::set<std::string> traits = traits_of(open_answer(first));
    for (const NodeAnswer& node : result.nodes) {
        if (!node.silence.empty()) {
            workspace.reporter().warning(fmt::format("{} was not compared: {}", node.name(), node.silence));
        } else if (&node != &first) {
            note_drift(traits, open_answer(node), node.name(), capture.drift);
        }
    }
    replace_file(file, first.output);
    return capture;
}

}  // namespace fatwood
