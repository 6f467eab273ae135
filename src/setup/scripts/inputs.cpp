#include "setup/scripts/inputs.hpp"

#include "os/process.hpp"
#include "setup/scripts/init_scripts.hpp"

namespace fatwood {
namespace {

bool is_name_character(unsigned char c) {
    return std::isalnum(c) != 0 || c == '_';
}

// A script may be in any language, so every word in it may be a variable's name.
std::set<std::string> words_of(const std::vector<InitScript>& scripts, const std::vector<Variable>& variables,
                               const Strings& more) {
    std::string text = join(more, " ");
    for (const InitScript& script : scripts) text += " " + script.text;
    for (const Variable& setting : variables) text += " " + setting.value;
    std::ranges::replace_if(text, std::not_fn(is_name_character), ' ');
    const Strings words = split_words(text);
    return {words.begin(), words.end()};
}

// A file may be data, whose every word would be too many.
void add_references(std::string_view line, std::set<std::string>& names) {
    const std::string_view marks = contains(line, "env") || contains(line, "ENV") ? "${\"'.:" : "${";
    for (size_t at = 0; (at = line.find_first_of(marks, at)) != line.npos;) {
        const std::string_view rest = line.substr(++at);
        const std::string name(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
        if (!name.empty()) names.insert(name);
    }
}

// Entries of [files] whose paths overlap must be laid together, in their order.
bool reads(const InitScript& script, const LayerRef& overlay) {
    const auto overlaps = [entry = overlay.name() + "/"](const std::string& input) {
        return (input + "/").starts_with(entry) || entry.starts_with(input + "/");
    };
    return !script.inputs || (overlay.kind() == LayerKind::files && std::ranges::any_of(*script.inputs, overlaps));
}

StringMap inherited_variables(const std::set<std::string>& words, const Strings& secret_names) {
    const bool is_yarn_container = !variable("CONTAINER_ID").empty();
    StringMap variables = current_variables();
    std::erase_if(variables, [&](const auto& entry) {
        const std::string& name = entry.first;
        return !words.contains(name) || entry.second.empty() || name.starts_with("FATWOOD_") ||
               contains(secret_names, name) || contains(Strings{"_", "SHLVL", "OLDPWD"}, name) ||
               (is_yarn_container && contains(Strings{"HOME", "PWD", "TMPDIR"}, name));
    });
    // An export that extends one of these follows each job, and can be told from one that replaces it unless it is
    // empty.
    for (const char* list : {"PATH", "PYTHONPATH", "CLASSPATH", "LD_LIBRARY_PATH"}) {
        if (variables.contains(list)) variables[list] = std::string(":");
    }
    return variables;
}

std::string as_text(const StringMap& variables) {
    std::string text;
    for (const auto& [name, value] : variables) text += fmt::format("{}={}{}", name, value, '\0');
    return text;
}

std::string digest_of(const StringMap& inherited, const Environment& environment) {
    const std::string told = variable(k_inherited_variable);
    const bool is_inside = !told.empty() && variable("FATWOOD_ENVIRONMENT") == environment.id().hex();
    return is_inside ? told : Digest::of(as_text(inherited)).hex();
}

}  // namespace

std::vector<LayerRef> overlays_read(const std::vector<InitScript>& scripts, std::vector<LayerRef> overlays) {
    std::erase_if(overlays, [&](const LayerRef& overlay) {
        return std::ranges::none_of(scripts, [&](const InitScript& script) { return reads(script, overlay); });
    });
    return overlays;
}

Strings variables_named_in(const fs::path& folder) {
    constexpr uint64_t k_largest_text = 1'000'000;
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_symlink() || !entry.is_regular_file() || entry.file_size() > k_largest_text) continue;
        const std::string text = read_file(entry);
        if (text.find('\0') != std::string::npos) continue;
        for (const std::string& line : split_lines(text)) add_references(line, names);
    }
    return {names.begin(), names.end()};
}

ScriptInputs inputs_of_scripts(const Environment& environment, const Strings& named_in_files, const SetUp& context) {
    const std::vector<InitScript> scripts = scripts_for(environment, context.role);
    ScriptInputs inputs{.overlays = overlays_read(scripts, environment.overlays),
                        .other_overlays = environment.overlays};
    std::erase_if(inputs.other_overlays,
                  [&](const LayerRef& layer) { return std::ranges::count(inputs.overlays, layer) > 0; });
    Environment given{.layers = environment.layers,
                      .overlays = inputs.overlays,
                      .post_links = environment.post_links,
                      .python = environment.python};
    for (const InitScript& script : scripts) given.init_scripts.push_back({script.name, script.text});
    if (!scripts.empty()) given.variables = environment.variables;

    const std::set<std::string> words = words_of(environment.init_scripts, environment.variables, named_in_files);
    const StringMap inherited = inherited_variables(words, environment.secret_names);
    inputs.inherited = digest_of(inherited, environment);

    const std::set<std::string> own_words =
        words_of(scripts, given.variables, scripts.empty() ? Strings() : named_in_files);
    StringMap secrets;
    for (const auto& secret : context.secrets) {
        const auto is_input = [&](const InitScript& script) {
            return !script.inputs || contains(*script.inputs, secret.first);
        };
        // A driver also has the variable from which the secret was read.
        const auto is_its_source = [&](const auto& entry) { return entry.second == secret.second; };
        const bool is_read = std::ranges::any_of(scripts, is_input) || own_words.contains(secret.first) ||
                             (!scripts.empty() && std::ranges::any_of(inherited, is_its_source));
        (is_read ? secrets : inputs.other_secrets).insert(secret);
    }
    // A driver and an executor with one store share a tree, and so one run of its scripts, unless those would differ.
    const std::string role = own_words.contains("FATWOOD_ROLE") ? name_of(context.role) : "";
    inputs.key = digest_of_fields(
        {context.store.salt(), given.id().raw(), role, scripts.empty() ? "" : inputs.inherited, as_text(secrets)});
    return inputs;
}

}  // namespace fatwood
