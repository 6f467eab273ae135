#include "source/pypi/pins.hpp"

#include <re2/re2.h>

#include "project/toml.hpp"
#include "source/addresses.hpp"
#include "source/pypi/pypi.hpp"
#include "source/pypi/requirement.hpp"

namespace fatwood::pypi {
namespace {

std::string preference(const Pin& pin) {
    std::string text = fmt::format("[[packages]]\nname = {}\n", toml_string(pin.name));
    if (!pin.version.empty()) text += fmt::format("version = {}\n", toml_string(pin.version));
    if (pin.git.empty()) return text;
    StringMap vcs{{"type", "git"}, {"url", pin.git}, {"commit-id", pin.commit}};
    if (!pin.revision.empty()) vcs["requested-revision"] = pin.revision;
    return text + fmt::format("vcs = {}\n", toml_inline_table(vcs));
}

}  // namespace

std::map<std::string, Pin> pins_by_name(const Manifest& manifest, const Pins& locked) {
    std::map<std::string, Pin> pins;
    for (const LockedPackage& package : locked) {
        Pin& pin = pins[package.name] = {
            .name = package.name, .version = package.version, .revision = value_or(package.details, "revision")};
        RE2::FullMatch(package.source, R"(git\+(.*)@(\w+))", &pin.git, &pin.commit);
    }
    for (const Pin& pin : project_pins(manifest)) {
        if (!pin.git.empty()) pins[pin.name] = pin;
    }
    return pins;
}

std::string preferences(const std::map<std::string, Pin>& pins) {
    std::string text = "lock-version = \"1.0\"\ncreated-by = \"fatwood\"\n";
    for (const auto& [name, pin] : pins) text += preference(pin);
    return pins.empty() ? text + "packages = []\n" : text;
}

StringMap held_branches(const Manifest& manifest, const std::map<std::string, Pin>& pins) {
    StringMap held;
    const fs::path project = project_folder(manifest);
    const Json pyproject = project.empty() ? Json() : read_pyproject(project);
    for (const auto& [typed_name, source] : pyproject["tool"]["uv"]["sources"].members()) {
        const auto found = pins.find(normal_name(typed_name));
        if (found == pins.end() || !source.is_object()) continue;
        const Pin& pin = found->second;
        const std::string revision = source["branch"].text() + source["tag"].text();
        if (revision.empty() || revision != pin.revision || public_text(source["git"].text()) != pin.git) continue;
        const std::string& subdirectory = source["subdirectory"].text();
        held[pin.name] = fmt::format("git+{}@{}{}{}", source["git"].text(), pin.commit,
                                     subdirectory.empty() ? "" : "#subdirectory=", subdirectory);
    }
    return held;
}

}  // namespace fatwood::pypi
