#include "setup/scripts/inputs.hpp"

#include "os/process.hpp"
#include "setup/scripts/init_scripts.hpp"

namespace fatwood {
namespace {

// A script may be in any language, so every word in it may be a variable's name.
std::set<std::string> words_of(const std::vector<InitScript>& scripts, const std::vector<Variable>& variables) {
    std::string text;
    for (const InitScript& script : scripts) text += script.text + " ";
    for (const Variable& setting : variables) text += setting.value + " ";
    std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
    const Strings words = split_words(text);
    return {words.begin(), words.end()};
}

// These say where a process is, which differs for each of YARN's containers, and not what it is to make.
bool is_whereabouts(const std::string& name) {
    static const Strings k_names{"HOME", "PWD",        "OLDPWD",    "TMPDIR",          "SHLVL",
                                 "PATH", "PYTHONPATH", "CLASSPATH", "LD_LIBRARY_PATH", "_"};
    return name.starts_with("FATWOOD_") || contains(k_names, name);
}

// Entries of [files] whose paths overlap must be laid together, in their order.
bool is_named_by(const Strings& inputs, const LayerRef& overlay) {
    return std::ranges::any_of(inputs, [&](const std::string& input) {
        return overlay.kind() == LayerKind::files && (input + "/").starts_with(overlay.name() + "/");
    });
}

}  // namespace

std::string inherited_by_scripts(const Environment& environment) {
    const bool is_inside = variable("FATWOOD_ENVIRONMENT") == environment.id().hex();
    if (is_inside && !variable(k_inherited_variable).empty()) return variable(k_inherited_variable);
    const std::set<std::string> words = words_of(environment.init_scripts, environment.variables);
    std::string named;
    for (const auto& [name, value] : current_variables()) {
        if (words.contains(name) && !is_whereabouts(name) && !contains(environment.secret_names, name))
            named += fmt::format("{}={}{}", name, value, '\0');
    }
    return Digest::of(named).hex();
}

ScriptInputs inputs_of_scripts(const Environment& environment, const SetUp& context) {
    Environment given{.layers = environment.layers, .post_links = environment.post_links, .python = environment.python};
    bool reads_all = false;
    Strings named;
    for (const InitScript& script : scripts_for(environment, context.role)) {
        given.init_scripts.push_back({script.name, script.text});
        given.variables = environment.variables;
        reads_all = reads_all || !script.inputs;
        std::ranges::copy(script.inputs.value_or(Strings()), std::back_inserter(named));
    }
    const std::set<std::string> words = words_of(given.init_scripts, given.variables);

    ScriptInputs inputs;
    for (const LayerRef& overlay : environment.overlays)
        (reads_all || is_named_by(named, overlay) ? inputs.overlays : inputs.other_overlays).push_back(overlay);
    given.overlays = inputs.overlays;
    std::string secrets;
    for (const auto& [name, value] : context.secrets) {
        if (reads_all || contains(named, name) || words.contains(name)) {
            secrets += fmt::format("{}={}{}", name, value, '\0');
        } else {
            inputs.other_secrets.push_back(name);
        }
    }
    // A driver and an executor with one store share a tree, and so one run of its scripts, unless those would differ.
    const std::string role = words.contains("FATWOOD_ROLE") ? name_of(context.role) : "";
    const std::string inherited = given.init_scripts.empty() ? "" : inherited_by_scripts(environment);
    inputs.key = digest_of_fields({context.store.salt(), given.id().raw(), role, inherited, secrets});
    return inputs;
}

}  // namespace fatwood
