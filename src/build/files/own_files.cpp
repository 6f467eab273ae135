#include "build/files/own_files.hpp"

#include "build/files/shipped_files.hpp"
#include "layer/plan.hpp"
#include "layer/writer.hpp"
#include "source/file_states.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_recipe = "files-1";

std::vector<LayerInput> inputs_of(const SourceContext& context, const std::string& path, const SecretFiles& secrets) {
    ShippedFiles shipped = shipped_files(context.manifest.folder() / context.manifest.files.at(path), path, secrets);
    name_left_out(context.reporter, fmt::format("[files] \"{}\"", path), shipped.left_out);
    for (LayerInput& input : shipped.inputs) {
        // Windows and many archives lose the run bit.
        if (input.kind == EntryKind::file && fs::path(input.path).parent_path() == "bin")
            input.kind = EntryKind::executable;
    }
    return std::move(shipped.inputs);
}

Digest fingerprint(const std::vector<LayerInput>& inputs) {
    std::string text;
    for (const LayerInput& input : inputs) {
        text += fmt::format("{1}{0}{2}{0}{3}{0}{4} {5}{0}", '\0', input.path, input.source, input.content,
                            static_cast<int>(input.kind), input.source.empty() ? "" : state_of(input.source));
    }
    return digest_of_fields({k_recipe, text});
}

// A file called "lib" would hide the packages' folder of that name.
void check_places(const Environment& environment, const std::string& shape, const LayerCache& cache) {
    const Digest key = digest_of_fields({Environment{.layers = environment.layers}.id().raw(), shape});
    const fs::path checked = cache.stamps() / ("plan-" + key.hex());
    if (fs::exists(checked)) return;
    std::vector<LayerIndex> indexes;
    Strings names;
    for (const LayerRef& layer : environment.all_layers()) {
        indexes.push_back(cache.read_index(layer.id));
        names.push_back(layer.package);
    }
    try {
        plan_tree(indexes, names);
    } catch (Error& error) {
        throw error.at("[files]").with_hint("a key is the file's whole path, such as \"lib/libfoo.so\"").as_usage();
    }
    replace_file(checked, "", Durability::survives_kill);
}

}  // namespace

Strings add_own_files(Environment& environment, const SourceContext& context, const LayerCache& cache) {
    Strings new_names;
    std::string shape;
    const SecretFiles secrets(context.manifest);
    for (const auto& [path, source] : context.manifest.files) {
        LayerRecipe recipe{.name = layer_label(LayerKind::files, path)};
        try {
            recipe.files = inputs_of(context, path, secrets);
        } catch (Error& error) {
            throw error.at(fmt::format("[files] \"{}\"", path)).as_usage();
        }
        for (const LayerInput& input : recipe.files) shape.append(input.path).push_back(static_cast<char>(input.kind));

        const Digest key = fingerprint(recipe.files);
        std::optional<BuiltLayer> built = cache.find(key);
        if (!built) {
            const auto is_present = [&](const Digest& id) { return cache.is_sound(id); };
            const WrittenLayer written = write_layers({recipe}, cache.layers(), context.reporter, is_present).front();
            cache.mark_sound(written.id);
            built = {{.id = written.id, .size = written.index.content_size()}};
            cache.remember(key, *built);
            new_names.push_back(recipe.name);
        }
        cache.note_privacy(built->layer.id, recipe.files);
        built->layer.package = recipe.name;
        environment.overlays.push_back(built->layer);
    }
    if (!shape.empty()) check_places(environment, shape, cache);
    return new_names;
}

}  // namespace fatwood
