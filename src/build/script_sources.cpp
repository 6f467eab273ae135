#include "build/script_sources.hpp"

#include "base/files.hpp"
#include "project/field.hpp"

namespace fatwood {
namespace {

// A script travels in the environment's description, which every executor asks for in one message.
constexpr size_t k_largest_script = 1'000'000;

std::string text_of(const InitSpec& spec, const fs::path& folder) {
    std::string text =
        spec.script.empty() ? normalise_text(spec.run) : read_text_file(shown_path(folder / spec.script));
    if (!contains(text, "\n")) text = replace_all(text, "\r", "\n");
    const char* const hint = "ship it under [files], and call it from a script";
    if (text.find('\0') != std::string::npos) throw Error("the script is not text").with_hint(hint);
    if (text.size() > k_largest_script)
        throw Error("the script is larger than the limit of {}", human_bytes(k_largest_script)).with_hint(hint);
    // Other blank lines at the start stay, so that the shell's line numbers are the file's.
    const size_t start = std::min(text.find_first_not_of(" \t\n"), text.size());
    return text.compare(start, 2, "#!") == 0 ? text.substr(start) : text;
}

// Not as the manifest is read, since a profile may add the key that a script of the main table names.
void check_inputs(const InitSpec& spec, const Manifest& manifest) {
    Strings known;
    for (const auto& [path, source] : manifest.files) known.push_back(path);
    for (const SecretSpec& secret : manifest.secrets) known.push_back(secret.name);
    for (const std::string& input : spec.inputs.value_or(Strings())) {
        if (contains(known, input)) continue;
        const auto guess = nearest(input, known);
        throw Error("inputs names '{}', which is no key of [files] or [secrets]", input)
            .with_hint(guess ? fmt::format("did you mean '{}'?", *guess)
                             : "name the key, left of the '='; a script with no `inputs` reads the project's code too");
    }
}

}  // namespace

std::vector<InitScript> read_init_scripts(const Manifest& manifest) {
    std::vector<InitScript> scripts;
    for (const InitSpec& spec : manifest.init_scripts) {
        try {
            check_inputs(spec, manifest);
            scripts.push_back(
                {spec.name, text_of(spec, manifest.folder()), spec.on, spec.timeout_seconds, spec.inputs});
        } catch (Error& error) {
            throw error.at("[[init]] " + spec.name).as_usage();
        }
    }
    return scripts;
}

}  // namespace fatwood
