#include "setup/activation.hpp"

#include "base/files.hpp"
#include "os/process.hpp"
#include "setup/nodes_python.hpp"
#include "wire/expansion.hpp"

namespace fatwood {
namespace {

constexpr std::chrono::seconds k_activation_timeout{120};
// A program's variables and arguments share 2 MiB, as a rule.
constexpr size_t k_most_bytes = 1'000'000;

// Scripts may print and may change the PATH, so their output goes to standard error and only builtins follow them.
constexpr const char* k_source_and_list = R"(
for fatwood_script in "$@"; do . "$fatwood_script" >&2; done
for fatwood_name in $(compgen -e); do printf '%s=%s\0' "$fatwood_name" "${!fatwood_name}"; done
)";

Strings files_ending(const fs::path& folder, std::string_view extension) {
    Strings paths;
    for (const fs::path& path : list_folder(folder)) {
        if (path.extension() == extension) paths.push_back(path);
    }
    return paths;
}

StringMap source_scripts(const StringMap& before, const Strings& scripts) {
    Command command{.arguments = {"bash", "--norc", "-c", k_source_and_list, "activate"},
                    .variables = before,
                    .timeout = k_activation_timeout};
    command.arguments.insert(command.arguments.end(), scripts.begin(), scripts.end());
    StringMap after;
    for (const std::string& line : split(run_checked(command, "run the packages' activation scripts"), '\0')) {
        if (!line.empty()) after.insert(split_once(line, '='));
    }
    if (after.empty())
        throw Error("one of the packages' activation scripts ended its shell").with_detail(join(scripts, "\n"));
    // The shell's own variables say nothing of the environment, and it does not list names that it cannot use.
    const Strings shell_variables{"PWD", "OLDPWD", "SHLVL", "_"};
    for (const std::string& name : shell_variables) after.erase(name);
    for (const auto& [name, value] : before) {
        if (!is_variable_name(name) || contains(shell_variables, name)) after[name] = value;
    }
    return after;
}

}  // namespace

StringMap activate_packages(StringMap variables, const fs::path& prefix) {
    variables.try_emplace("PATH", "/usr/local/bin:/usr/bin:/bin");
    prepend_path(variables, "PATH", prefix / "bin");
    variables["FATWOOD_PREFIX"] = variables["CONDA_PREFIX"] = prefix;
    for (const std::string& path : files_ending(prefix / "etc/conda/env_vars.d", ".json")) {
        for (const auto& [name, value] : Json::parse(read_file(path), path).string_map()) variables[name] = value;
    }
    const Strings scripts = files_ending(prefix / "etc/conda/activate.d", ".sh");
    return scripts.empty() ? variables : source_scripts(variables, scripts);
}

StringMap activate(StringMap variables, const Environment& environment, const fs::path& prefix,
                   const fs::path& libraries, const std::vector<Variable>& exports) {
    const std::string id = environment.id().hex();
    if (value_or(variables, "FATWOOD_ENVIRONMENT") == id && value_or(variables, "FATWOOD_PREFIX") == prefix)
        return variables;
    if (!environment.python.empty() && !environment.ships_python()) {
        variables[k_nodes_python_variable] = find_nodes_python(environment, variables);
    }
    variables = activate_packages(std::move(variables), prefix);
    variables["FATWOOD_ENVIRONMENT"] = id;
    if (environment.ships_python()) {
        // What a user has installed on the node must not come before the lock.
        variables.insert_or_assign("PYTHONNOUSERSITE", std::string("1"));
        variables.erase("PYTHONHOME");
    }
    for (auto entry = environment.python_path.rbegin(); entry != environment.python_path.rend(); ++entry) {
        prepend_path(variables, "PYTHONPATH", prefix / *entry);
    }
    if (!environment.libraries.empty()) prepend_path(variables, "LD_LIBRARY_PATH", libraries);
    size_t bytes = 0;
    for (const Variable& setting : environment.variables) {
        try {
            const std::string& value = variables[setting.name] = expand_variables(setting.value, variables);
            if ((bytes += value.size()) > k_most_bytes) {
                throw Error("the values add up to more than the limit of {}", human_bytes(k_most_bytes))
                    .with_hint("ship long texts under [files], and give the variables their paths");
            }
        } catch (Error& error) {
            throw error.at("[env] " + setting.name);
        }
    }
    for (const Variable& setting : exports) variables[setting.name] = expand_variables(setting.value, variables);
    return variables;
}

}  // namespace fatwood
