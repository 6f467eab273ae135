#include "wire/environment.hpp"

#include "base/files.hpp"

namespace fatwood {
namespace {

constexpr std::array<std::string_view, 6> k_kinds{"conda", "pypi", "maven", "apt", "files", "fatwood"};

}  // namespace

LayerKind LayerRef::kind() const {
    const auto* found = std::ranges::find(k_kinds, split_once(package, ':').first);
    return found == k_kinds.end() ? LayerKind::fatwood : static_cast<LayerKind>(found - k_kinds.begin());
}

std::string layer_label(LayerKind kind, std::string_view name) {
    return fmt::format("{}:{}", k_kinds.at(static_cast<size_t>(kind)), name);
}

std::vector<LayerRef> of_kind(LayerKind kind, std::vector<LayerRef> layers) {
    std::erase_if(layers, [&](const LayerRef& layer) { return layer.kind() != kind; });
    return layers;
}

Digest Environment::id() const {
    return Digest::of(encode(*this));
}

std::vector<LayerRef> Environment::all_layers() const {
    std::vector<LayerRef> all = layers;
    all.insert(all.end(), overlays.begin(), overlays.end());
    return all;
}

Environment read_environment(const fs::path& description) {
    return decode<Environment>(read_file(description), description.native());
}

}  // namespace fatwood
