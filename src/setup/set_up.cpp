#include "setup/set_up.hpp"

#include "machine/system.hpp"
#include "os/process.hpp"
#include "os/stamp.hpp"
#include "setup/activation.hpp"
#include "setup/libraries.hpp"
#include "setup/nodes_python.hpp"
#include "setup/overlays.hpp"
#include "setup/scripts/inputs.hpp"
#include "setup/scripts/post_link.hpp"
#include "setup/scripts/record.hpp"

namespace fatwood {
namespace {

void check_cpu(const Environment& environment) {
    if (environment.arch.empty() || environment.arch == own_arch()) return;
    throw Error("the environment is built for {}, and this machine is {}", environment.arch, own_arch())
        .with_code("wrong-architecture")
        .with_hint(fmt::format("set arch = \"{}\" under [target]", own_arch()));
}

Tree& open_tree(Assembled& result, const WantedTree& wanted, const SetUp& context) {
    Tree& tree = result.trees.emplace_back(context.store, wanted, context.source, context.reporter);
    result.prefix = tree.paths().prefix;
    if (const auto& unpacked = tree.unpacked()) {
        result.readiness.was_warm = false;
        result.readiness.fetched_bytes += unpacked->fetched_bytes;
        std::ranges::copy(unpacked->fetched_packages, std::back_inserter(result.readiness.fetched_packages));
    }
    return tree;
}

StringMap secrets_of(const Environment& environment, const SetUp& context) {
    StringMap secrets;
    for (const std::string& name : environment.secret_names) {
        if ((secrets[name] = value_or(context.secrets, name, variable(name.c_str()))).empty())
            throw Error("the secret {} is not set on this node", name)
                .with_code("variable-missing")
                .with_hint(context.how_to_give_secrets);
    }
    return secrets;
}

Digest id_of(const std::vector<LayerRef>& layers) {
    return Environment{.layers = layers}.id();
}

std::vector<LayerRef> joined(std::vector<LayerRef> layers, const std::vector<LayerRef>& more) {
    layers.insert(layers.end(), more.begin(), more.end());
    return layers;
}

// PEP 668: pip and uv then refuse to change the environment, and show this.
void refuse_installers(Tree& tree, const Environment& environment) {
    if (!environment.ships_python()) return;
    const fs::path marker = "lib" / fs::path(environment.python).filename() / "EXTERNALLY-MANAGED";
    const fs::path path = tree.paths().prefix / marker;
    if (!fs::is_directory(path.parent_path()) || fs::exists(fs::symlink_status(path))) return;
    write_file(path,
               "[externally-managed]\n"
               "Error=fatwood makes this environment from its lock, and other jobs use it too.\n"
               " To add a package on every node, run: fatwood add NAME\n");
    tree.note_added({marker});
}

// The packages and [files], which their programs find only in the tree that they lie in themselves.
void open_plain_tree(Assembled& result, const Environment& environment, const SetUp& context) {
    const std::vector<LayerRef> layers = joined(environment.layers, of_kind(LayerKind::files, environment.overlays));
    Tree& tree = open_tree(result, {digest_of_fields({id_of(layers).raw(), environment.python}), {layers}}, context);
    if (tree.is_new()) refuse_installers(tree, environment);
    tree.publish();
}

// [files] are among the `overlays` again, as they lie on top of the user's code.
void lay_own_code(Assembled& result, const std::vector<LayerRef>& overlays, const SetUp& context) {
    if (of_kind(LayerKind::files, overlays).size() == overlays.size()) return;
    const TreePaths base = result.trees.back().paths();
    const Digest id = digest_of_fields({base.name, file_stamp(base.ready), id_of(overlays).raw()});
    Tree& tree = open_tree(result, {id, {overlays}}, context);
    if (tree.is_new()) tree.note_added(show_through(base.prefix, result.prefix));
    tree.publish();
}

// Activates the newest of the result's trees.
void activate_tree(Assembled& result, const Environment& environment, const std::vector<Variable>& exports,
                   const SetUp& context) {
    const std::string name = "libraries-" + Digest::of(join(environment.libraries, "\n")).hex().substr(0, 12);
    result.libraries = result.trees.back().paths().state / name;
    link_libraries(environment, result.prefix, result.libraries, library_folders());

    StringMap variables = current_variables();
    variables["FATWOOD_ROLE"] = name_of(context.role);
    for (const auto& [secret, value] : context.secrets) variables[secret] = value;
    // The plugin hands executors these of the driver's variables, and no others.
    if (!context.secrets.empty()) variables["FATWOOD_SECRET_NAMES"] = join(environment.secret_names, ",");
    result.variables = activate(std::move(variables), environment, result.prefix, result.libraries, exports);
}

InitResult run_scripts(Assembled& result, const Environment& environment, const ScriptInputs& inputs,
                       const SetUp& context) {
    run_post_links(environment.post_links, result.prefix, context.reporter);
    if (scripts_for(environment, context.role).empty()) return {};
    activate_tree(result, environment, {}, context);
    for (const auto& secret : inputs.other_secrets) {
        // A short value could be another variable's by chance.
        constexpr size_t k_shortest_telling = 6;
        std::erase_if(result.variables, [&](const auto& entry) {
            return entry.first == secret.first ||
                   (entry.second == secret.second && entry.second.size() >= k_shortest_telling);
        });
    }
    return run_init_scripts(environment, result.variables, context);
}

// The files are read once, in a tree of their own.
Strings variables_named_in_inputs(Assembled& result, const Environment& environment, const SetUp& context) {
    const std::vector<LayerRef> layers = overlays_read(environment.init_scripts, environment.overlays);
    if (layers.empty()) return {};
    Tree& tree = open_tree(result, {id_of(layers), {layers}}, context);
    const fs::path kept = tree.paths().state / "variables";
    if (!fs::exists(kept)) replace_file(kept, join(variables_named_in(result.prefix), " "), Durability::survives_kill);
    tree.publish();
    return split_words(read_file(kept));
}

// Scripts run only in a tree that was unpacked just now and that no job has, which is published when they have all
// succeeded. So a retry starts clean, and nothing changes under a running job. Returns their exports.
std::vector<Variable> open_scripted_tree(Assembled& result, const Environment& environment, const ScriptInputs& inputs,
                                         const SetUp& context) {
    const std::vector<LayerRef> loose = of_kind(LayerKind::files, inputs.other_overlays);
    if (!loose.empty()) open_tree(result, {id_of(loose), {loose}}, context).publish();
    const fs::path loose_folder = result.prefix;

    ScriptRecord record;
    const auto suits = [&](const TreePaths& paths, Use use) {
        std::optional<ScriptRecord> found = read_script_record(paths);
        if (!found) return false;
        record = std::move(*found);
        return record.loose.are(loose) || (use == Use::none && !record.loose.hide_others);
    };
    Tree& tree =
        open_tree(result, {inputs.key, {joined(environment.layers, inputs.overlays), Copies::own}, suits}, context);
    if (tree.is_new()) {
        record = {run_scripts(result, environment, inputs, context)};
        refuse_installers(tree, environment);
    } else {
        for (ScriptRun run : record.init.runs) {
            run.is_earlier = true;
            context.on_script(run);
        }
    }
    if (tree.is_new() || !record.loose.are(loose)) {
        tree.withdraw();
        record.loose = exchange_loose_files(record.loose, loose, loose_folder, result.prefix);
        write_script_record(tree.paths(), record);
        result.readiness.was_warm = false;
    }
    tree.publish();
    return record.init.exports;
}

void assemble_and_activate(Assembled& result, const Environment& environment, const SetUp& context) {
    if (environment.post_links.empty() && scripts_for(environment, context.role).empty()) {
        open_plain_tree(result, environment, context);
        lay_own_code(result, environment.overlays, context);
        activate_tree(result, environment, {}, context);
    } else {
        const ScriptInputs inputs =
            inputs_of_scripts(environment, variables_named_in_inputs(result, environment, context), context);
        const std::vector<Variable> exports = open_scripted_tree(result, environment, inputs, context);
        lay_own_code(result, inputs.other_overlays, context);
        activate_tree(result, environment, exports, context);
        if (!scripts_for(environment, context.role).empty()) result.variables[k_inherited_variable] = inputs.inherited;
    }
}

}  // namespace

Assembled set_up(const Environment& environment, SetUp context) {
    const auto start = std::chrono::steady_clock::now();
    check_cpu(environment);
    context.secrets = secrets_of(environment, context);
    Assembled result;
    try {
        assemble_and_activate(result, environment, context);
    } catch (LayerDamaged& damage) {
        if (!context.how_to_replace_layers.empty()) damage.with_hint(context.how_to_replace_layers);
        throw;
    } catch (Error& error) {
        if (!context.how_to_replace_layers.empty() && error.code == "init-script-failed") error.hint.clear();
        throw;
    }
    result.python = environment.ships_python()   ? (result.prefix / environment.python).native()
                    : environment.python.empty() ? ""
                                                 : value_or(result.variables, k_nodes_python_variable);
    result.readiness.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return result;
}

Assembled assemble_files(const Environment& environment, const SetUp& context) {
    Assembled result;
    open_plain_tree(result, environment, context);
    lay_own_code(result, environment.overlays, context);
    return result;
}

}  // namespace fatwood
