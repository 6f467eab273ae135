#include "setup/launcher.hpp"

#include <unistd.h>

#include "os/process.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_format = "fatwood-activation-1";

void replace_link(const fs::path& target, const fs::path& link) {
    unlink(link.c_str());
    fs::create_symlink(target, link);
}

// For a search path that has changed since activation: our entries, then the present ones.
std::string merge_paths(const std::string& before, const std::string& after, const std::string& present) {
    const Strings old_entries = split(before, ':');
    const Strings present_entries = split(present, ':');
    Strings merged = split(after, ':');
    std::erase_if(merged, [&](const std::string& entry) {
        return contains(old_entries, entry) || contains(present_entries, entry);
    });
    merged.insert(merged.end(), present_entries.begin(), present_entries.end());
    return join(merged, ":");
}

}  // namespace

// NUL-separated fields: the format, the interpreter, then for each variable "NAME=new" (or "NAME") and its old value.
// Unchanged ones are listed too, because PySpark's `pipe` starts its command with none.
std::string encode_activation(const StringMap& before, const StringMap& after, const std::string& python) {
    Strings fields{std::string(k_format), python};
    for (const auto& [name, value] : after) fields.insert(fields.end(), {name + "=" + value, value_or(before, name)});
    for (const auto& [name, value] : before) {
        if (!after.contains(name)) fields.insert(fields.end(), {name, value});
    }
    return join(fields, std::string_view("\0", 1));
}

std::string apply_activation(std::string_view encoded, StringMap& variables) {
    const Strings fields = split(encoded, '\0');
    if (fields.size() < 2 || fields[0] != k_format) throw Error("the launcher's activation is damaged");
    for (size_t i = 2; i + 1 < fields.size(); i += 2) {
        const auto [name, after] = split_once(fields[i], '=');
        const std::string& before = fields[i + 1];
        const auto present = variables.find(name);
        if (name == fields[i]) {
            variables.erase(name);
        } else if (present == variables.end()) {
            variables[name] = after;
        } else if (after != before) {
            const bool is_extended_list = name.ends_with("PATH") && present->second != before;
            present->second = is_extended_list ? merge_paths(before, after, present->second) : after;
        }
    }
    return fields[1];
}

File install_launcher(const fs::path& folder, const fs::path& node_program, const Assembled& assembled) {
    File activation =
        memory_file("the activation", encode_activation(current_variables(), assembled.variables, assembled.python));
    fs::create_directories(folder);
    replace_link(path_of(activation), folder / "activation");
    replace_link(assembled.prefix, folder / "prefix");
    replace_link(assembled.libraries, folder / "libraries");
    replace_link(node_program, folder / "python");
    replace_link(node_program, folder / "run");
    return activation;
}

void launch(Strings arguments) {
    const fs::path self = arguments[0];
    const auto activation = read_file_if_present(self.parent_path() / "activation");
    if (!activation) throw Error("{} no longer works: the fatwood process that made it has ended", self);
    StringMap variables = current_variables();
    if (value_or(variables, "HOME") == k_yarn_home) variables.erase("HOME");
    const std::string python = apply_activation(*activation, variables);
    if (self.filename() == "python") {
        // Where the environment has no Python, the driver says which one the job chose.
        arguments[0] = python.empty() ? value_or(variables, "FATWOOD_JOB_PYTHON", "python3") : python;
    } else {
        arguments.erase(arguments.begin());
        if (arguments.empty()) throw Error("usage: {} COMMAND [ARGUMENT]...", self).as_usage();
    }
    exec(arguments, variables);
}

}  // namespace fatwood
