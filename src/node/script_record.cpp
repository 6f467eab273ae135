#include "node/script_record.hpp"

namespace fatwood {
namespace {

constexpr const char* k_file_name = "scripts-2.json";

}  // namespace

void write_script_record(const TreePaths& tree, const ScriptRecord& record) {
    Json runs = Json::array();
    for (const ScriptRun& run : record.init.runs) runs.push(to_json(run));
    Json exports = Json::array();
    for (const Variable& setting : record.init.exports) exports.push(Strings{setting.name, setting.value});
    const Json loose = Json::object(
        {{"layers", record.loose.layers}, {"paths", record.loose.paths}, {"hide_others", record.loose.hide_others}});
    const Json json = Json::object({{"runs", runs}, {"exports", exports}, {"loose", loose}});
    replace_file(tree.state / k_file_name, json.dump(), Durability::survives_kill, 0600);
}

std::optional<ScriptRecord> read_script_record(const TreePaths& tree) {
    try {
        const Json json = Json::parse(read_file(tree.state / k_file_name), "a record of scripts");
        const Json& loose = json["loose"];
        ScriptRecord record{
            .loose = {loose["layers"].strings(), loose["paths"].strings(), loose["hide_others"].boolean()}};
        for (const Json& run : json["runs"].items()) record.init.runs.push_back(script_run_from_json(run));
        for (const Json& pair : json["exports"].items())
            record.init.exports.push_back({pair.items().at(0).text(), pair.items().at(1).text()});
        return record;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

}  // namespace fatwood
