#include "setup/scripts/record.hpp"

namespace fatwood {
namespace {

constexpr const char* k_file_name = "scripts-2.json";

}  // namespace

void write_script_record(const TreePaths& tree, const ScriptRecord& record) {
    const Json loose = Json::object(
        {{"layers", record.loose.layers}, {"paths", record.loose.paths}, {"hide_others", record.loose.hide_others}});
    const Json json = Json::object(
        {{"runs", as_json(record.init.runs)}, {"exports", as_json(record.init.exports)}, {"loose", loose}});
    replace_file(tree.state / k_file_name, json.dump(), Durability::survives_kill, 0600);
}

std::optional<ScriptRecord> read_script_record(const TreePaths& tree) {
    try {
        const Json json = Json::parse(read_file(tree.state / k_file_name), "a record of scripts");
        const Json& loose = json["loose"];
        return ScriptRecord{{decode<std::vector<ScriptRun>>(json["runs"].dump(), "it"),
                             decode<std::vector<Variable>>(json["exports"].dump(), "it")},
                            {loose["layers"].strings(), loose["paths"].strings(), loose["hide_others"].boolean()}};
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

}  // namespace fatwood
