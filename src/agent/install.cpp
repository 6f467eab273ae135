#include "agent/install.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "os/process.hpp"
#include "setup/scripts/init_scripts.hpp"
#include "wire/expansion.hpp"

namespace fatwood {
namespace {

constexpr int k_format = 1;
// A shorter one would be found by chance.
constexpr size_t k_shortest_secret = 4;

class PlatformLog : public Reporter {
public:
    void warning(const std::string& message) override { fmt::print(stderr, "fatwood: warning: {}\n", message); }

    // The start is reported too, as the platform may end a script that takes too long.
    void script(ScriptRun run) {
        const std::lock_guard guard(m_mutex);
        if (run.state == ScriptState::unfinished && !m_started.insert(run.position).second) return;
        const Strings lines = split_lines(std::exchange(run.output, ""));
        fmt::print("{}{}\n", k_script_report_mark, encode(run));
        for (const std::string& line : lines) fmt::print("{}{}\n", k_script_output_mark, line);
        std::fflush(stdout);  // NOLINT(cert-err33-c): a log that cannot be written must not fail the node
    }

private:
    std::mutex m_mutex;
    std::set<int64_t> m_started;
};

Role role_named(const std::string& name) {
    for (const Role role : {Role::driver, Role::executor, Role::local}) {
        if (name_of(role) == name) return role;
    }
    throw Error("'{}' is not a role", name).with_hint("FATWOOD_ROLE takes driver, executor or local").as_usage();
}

std::optional<ListChange> as_list_change(const std::string& name, const std::string& before, const std::string& after) {
    if (!name.ends_with("PATH") || after.empty()) return std::nullopt;
    if (before.empty()) return ListChange{after, ""};
    const size_t at = fmt::format(":{}:", after).find(fmt::format(":{}:", before));
    if (at == std::string::npos || before == after) return std::nullopt;
    return ListChange{after.substr(0, at == 0 ? 0 : at - 1),
                      after.substr(std::min(after.size(), at + before.size() + 1))};
}

void refuse_secret_in(const std::string& name, const StringMap& variables, const Environment& environment) {
    for (const std::string& secret : environment.secret_names) {
        const std::string value = value_or(variables, secret);
        if (value.size() < k_shortest_secret || !contains(variables.at(name), value)) continue;
        throw Error("{} holds the secret {}, and would be written to a file that every user can read", name, secret)
            .with_hint(fmt::format("have the job read {} itself", secret));
    }
}

std::string json_of(const VariableChanges& changes, const Environment& environment) {
    Json lists = Json::object();
    for (const auto& [name, change] : changes.lists) {
        lists.set(name, Json::object({{"front", split(change.front, ':')}, {"back", split(change.back, ':')}}));
    }
    return Json::object({{"format", k_format},
                         {"environment", environment.id().hex()},
                         {"values", changes.values},
                         {"lists", lists}})
        .pretty();
}

// Running jobs find the old target or the new one, never none.
void point_link(const fs::path& link, const fs::path& target) {
    const fs::path draft = link.native() + ".new";
    unlink(draft.c_str());
    fs::create_symlink(target, draft);
    fs::rename(draft, link);
}

void write_entrances(const fs::path& home, const Environment& environment, const Assembled& assembled,
                     const VariableChanges& changes) {
    const auto write = [&](const char* name, const std::string& content, mode_t mode = 0644) {
        replace_file(home / name, content, Durability::survives_power_loss, mode);
    };
    point_link(home / "prefix", assembled.prefix);
    point_link(home / "libraries", assembled.libraries);
    std::string jars;
    for (const std::string& jar : environment.jars) jars += fmt::format("{}\n", assembled.prefix / jar);
    write("jars", jars);
    write("activate.sh", as_shell(changes));
    write("activate.json", json_of(changes, environment) + "\n");

    const std::string python = assembled.python.empty() ? variable("PYSPARK_PYTHON") : assembled.python;
    const std::string start = fmt::format("#!/bin/bash\n. {}\nexec", shell_quote((home / "activate.sh").native()));
    write("bin/python", fmt::format("{} {} \"$@\"\n", start, shell_quote(python.empty() ? "python3" : python)), 0755);
    write("bin/run", start + " \"$@\"\n", 0755);
}

Assembled set_up_in(const fs::path& home, const Environment& environment, const fs::path& layer_folder, Role role) {
    replace_file(home / "store" / "public", "");
    const Store store(home / "store");
    PlatformLog log;
    LayerFolder layers(layer_folder);
    SetUp context{store, layers, log, role};
    context.on_script = [&](const ScriptRun& run) { log.script(run); };
    context.how_to_give_secrets = "set it among the cluster's environment variables";
    context.how_to_replace_layers = "copy the exported folder to the cluster's storage again";
    try {
        return set_up(environment, context);
    } catch (Error& error) {
        // The script's output is in the log already.
        if (error.code == "init-script-failed") error.details.clear();
        throw;
    }
}

}  // namespace

VariableChanges changes_between(const StringMap& before, const StringMap& after, const Environment& environment) {
    VariableChanges changes;
    for (const auto& [name, value] : after) {
        const bool is_named =
            name == "FATWOOD_ROLE" || std::ranges::count(environment.variables, name, &Variable::name) > 0;
        const bool is_same = before.contains(name) && before.at(name) == value;
        if ((is_same && !is_named) || contains(environment.secret_names, name) || !is_variable_name(name)) continue;
        refuse_secret_in(name, after, environment);
        if (const auto list = as_list_change(name, value_or(before, name), value)) {
            changes.lists[name] = *list;
        } else {
            changes.values[name] = value;
        }
    }
    return changes;
}

std::string as_shell(const VariableChanges& changes) {
    std::string text =
        fmt::format("# fatwood's activation, format {}. It may be sourced any number of times.\n", k_format);
    for (const auto& [name, value] : changes.values) text += fmt::format("export {}={}\n", name, shell_quote(value));
    for (const auto& [name, change] : changes.lists) {
        if (!change.front.empty()) {
            text += fmt::format(R"(case ":${{{0}-}}:" in *:{1}:*) ;; *) {0}={1}"${{{0}:+:${0}}}" ;; esac)"
                                "\n",
                                name, shell_quote(change.front));
        }
        if (!change.back.empty()) {
            text += fmt::format(R"(case ":${{{0}-}}:" in *:{1}:*) ;; *) {0}="${{{0}:+${0}:}}"{1} ;; esac)"
                                "\n",
                                name, shell_quote(change.back));
        }
        text += fmt::format("export {}\n", name);
    }
    return text;
}

int install_for_all_users(const Strings& arguments) {
    const fs::path description = fs::absolute(arguments.at(0));
    const fs::path home = arguments.at(1);
    const Role role = role_named(arguments.at(2));
    const Environment environment = read_environment(description);
    // Active variables no longer show what activation changes.
    if (const std::string active = variable("FATWOOD_ENVIRONMENT"); !active.empty()) {
        if (active != environment.id().hex() || !fs::exists(home / "bin/run")) {
            throw Error("this shell is inside a fatwood environment, so it cannot install one")
                .with_hint("let the platform run the script as the node starts");
        }
        fmt::print("fatwood: environment {} is installed and active\n", active.substr(0, 12));
        return 0;
    }

    umask(022);
    fs::create_directories(home);
    const File only_one = lock_file(home / "lock");
    const Assembled assembled = set_up_in(home, environment, description.parent_path().parent_path() / "layers", role);
    write_entrances(home, environment, assembled,
                    changes_between(current_variables(), assembled.variables, environment));
    // Nothing checks these files again after a restart, as a job's own set-up would.
    if (!assembled.readiness.was_warm) syncfs(only_one.descriptor());
    fmt::print("fatwood: environment {} {} in {}\n", environment.id().hex().substr(0, 12),
               assembled.readiness.was_warm ? "was already" : "is now", assembled.prefix);
    return 0;
}

int print_layer_names(const fs::path& description) {
    const Environment environment = read_environment(description);
    std::set<fs::path> names;
    for (const LayerRef& layer : environment.all_layers()) names.insert(layer_path("", layer.id));
    for (const fs::path& name : names) fmt::print("{}\n", name);
    return 0;
}

}  // namespace fatwood
