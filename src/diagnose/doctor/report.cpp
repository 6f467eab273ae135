#include "diagnose/doctor/report.hpp"

#include "base/embedded.hpp"

namespace fatwood {
namespace {

Json node_json(const ExaminedNode& node) {
    Json json = Json::object(
        {{"name", node.name}, {"host", node.host}, {"executor", node.executor}, {"answered", node.report.has_value()}});
    if (!node.report) return json.set("silence", node.silence);
    const Json report = as_json(*node.report);
    for (const auto& [key, value] : report.members()) json.set(key, value);
    return json;
}

Json group_json(const Examination& examination, const Comparison& comparison, const NodeGroup& group) {
    Strings names;
    for (const size_t node : group.nodes) names.push_back(examination.nodes[node].name);
    Json differences = Json::object();
    for (const std::string& name : group.differences)
        differences.set(name, comparison.traits[group.nodes[0]].at(name).value);
    return Json::object({{"nodes", names}, {"differences", differences}});
}

Json page_node(const ExaminedNode& node, const Comparison& comparison, size_t position) {
    Json cells = Json::array();
    for (const std::string& name : comparison.columns) {
        const Trait* trait = comparison.find(position, name);
        cells.push(trait == nullptr ? Json()
                                    : Json::array({trait->value, trait->detail, trait->failed, trait->evidence}));
    }
    return Json::object({{"name", node.name},
                         {"silence", node.silence},
                         {"cells", cells},
                         {"variables", node.report ? node.report->variables : StringMap()}});
}

}  // namespace

Json report_json(const Examination& examination, const Comparison& comparison, const Findings& findings) {
    Json groups = Json::array();
    for (const NodeGroup& group : comparison.groups) groups.push(group_json(examination, comparison, group));
    Json nodes = Json::array();
    for (const ExaminedNode& node : examination.nodes) nodes.push(node_json(node));
    Json report = to_json(findings);
    report.set("environment", examination.is_in_environment() ? Json(examination.environment_id) : Json());
    report.set("groups", std::move(groups)).set("nodes", std::move(nodes));
    return report;
}

std::string report_page(const Examination& examination, const Comparison& comparison, const Findings& findings) {
    Json groups = Json::array();
    for (const NodeGroup& group : comparison.groups) {
        groups.push(Json::object({{"title", describe_nodes(examination, group.nodes, 2)},
                                  {"nodes", Json::array({group.nodes.begin(), group.nodes.end()})},
                                  {"differences", group.differences}}));
    }
    Json nodes = Json::array();
    for (size_t i = 0; i < examination.nodes.size(); ++i) nodes.push(page_node(examination.nodes[i], comparison, i));
    Json data = to_json(findings);
    data.set("headline", headline_of(examination)).set("columns", comparison.columns);
    data.set("groups", std::move(groups)).set("nodes", std::move(nodes));
    // With no "<" in it, nothing that a node said can end the element that holds it.
    return replace_all(embedded_file("doctor/page.html"), "@REPORT@", replace_all(data.dump(), "<", "\\u003c"));
}

}  // namespace fatwood
