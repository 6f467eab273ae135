#include "wire/environment.hpp"

#include "base/error.hpp"

namespace fatwood {
namespace {

constexpr int k_format = 1;

template <typename Item, typename Convert>
Json list_of(const std::vector<Item>& items, Convert convert) {
    Json list = Json::array();
    for (const Item& item : items) list.push(convert(item));
    return list;
}

Json layer_json(const LayerRef& layer) {
    return Json::object(
        {{"id", layer.id.hex()}, {"package", layer.package}, {"version", layer.version}, {"size", layer.size}});
}

Json post_link_json(const PostLink& script) {
    return Json::object(
        {{"package", script.package}, {"version", script.version}, {"build_number", script.build_number}});
}

Json script_json(const InitScript& script) {
    Json json = Json::object(
        {{"name", script.name}, {"text", script.text}, {"on", script.on}, {"timeout", script.timeout_seconds}});
    return script.inputs ? json.set("inputs", *script.inputs) : json;
}

Json variable_json(const Variable& variable) {
    return Json::object({{"name", variable.name}, {"value", variable.value}});
}

std::vector<LayerRef> layers_from(const Json& list) {
    std::vector<LayerRef> layers;
    for (const Json& item : list.items()) {
        layers.push_back({Digest::from_hex(item["id"].text()), item["package"].text(), item["version"].text(),
                          static_cast<uint64_t>(item["size"].integer())});
    }
    return layers;
}

}  // namespace

Digest Environment::id() const {
    return Digest::of(to_json(*this).dump());
}

Json to_json(const Environment& environment) {
    return Json::object({{"format", k_format},
                         {"arch", environment.arch},
                         {"layers", list_of(environment.layers, layer_json)},
                         {"overlays", list_of(environment.overlays, layer_json)},
                         {"post_links", list_of(environment.post_links, post_link_json)},
                         {"init_scripts", list_of(environment.init_scripts, script_json)},
                         {"variables", list_of(environment.variables, variable_json)},
                         {"secret_names", environment.secret_names},
                         {"python", environment.python},
                         {"python_path", environment.python_path},
                         {"jars", environment.jars},
                         {"libraries", environment.libraries}});
}

Environment environment_from_json(const Json& json) {
    if (json["format"].integer() != k_format) {
        throw Error("the environment has format {}, and this fatwood reads format {}", json["format"].dump(), k_format)
            .with_hint("upgrade fatwood");
    }
    Environment environment{.arch = json["arch"].text(),
                            .layers = layers_from(json["layers"]),
                            .overlays = layers_from(json["overlays"]),
                            .secret_names = json["secret_names"].strings(),
                            .python = json["python"].text(),
                            .python_path = json["python_path"].strings(),
                            .jars = json["jars"].strings(),
                            .libraries = json["libraries"].strings()};
    for (const Json& item : json["post_links"].items()) {
        environment.post_links.push_back({item["package"].text(), item["version"].text(), item["build_number"].text()});
    }
    for (const Json& item : json["init_scripts"].items()) {
        environment.init_scripts.push_back(
            {item["name"].text(), item["text"].text(), item["on"].text(), item["timeout"].integer()});
        if (!item["inputs"].is_null()) environment.init_scripts.back().inputs = item["inputs"].strings();
    }
    for (const Json& item : json["variables"].items()) {
        environment.variables.push_back({item["name"].text(), item["value"].text()});
    }
    return environment;
}

}  // namespace fatwood
