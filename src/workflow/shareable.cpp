#include "workflow/shareable.hpp"

#include <re2/re2.h>

#include "build/layer_cache.hpp"
#include "wire/credentials.hpp"

namespace fatwood {

StringMap shareable_settings(StringMap settings, std::string_view instead, Reporter& reporter) {
    std::erase_if(settings, [&](const auto& setting) {
        if (!is_credential(setting.first, setting.second)) return false;
        reporter.warning(fmt::format("[spark] {} may be a credential, so it is left out; {}", setting.first, instead));
        return true;
    });
    return settings;
}

void require_shareable(const std::vector<Variable>& variables, std::string_view instead) {
    // Elsewhere `$word` could be a password, but in [env] it is always a reference.
    static const RE2 k_bare_reference(R"((^|[^$])\$([A-Za-z_]\w*))");
    for (auto [name, value] : variables) {
        RE2::GlobalReplace(&value, k_bare_reference, "\\1${\\2}");
        if (!is_credential(name, value)) continue;
        throw Error("[env] {} holds a credential, and anyone who can read the copy could read it", name)
            .with_hint(std::string(instead))
            .as_usage();
    }
}

void name_private_files(const fs::path& cache, const Environment& environment, Reporter& reporter) {
    for (const LayerRef& layer : environment.overlays) {
        if (!LayerCache(cache).is_private(layer.id)) continue;
        reporter.warning(
            fmt::format("[files] \"{}\" holds a file that only its owner can read, so the copy is private too",
                        split_once(layer.package, ':').second));
    }
}

}  // namespace fatwood
