#include "release/shareable.hpp"

#include <re2/re2.h>

#include "build/layer_cache.hpp"
#include "wire/credentials.hpp"

namespace fatwood {

StringMap shareable_settings(StringMap settings, Reporter& reporter, const Alternatives& instead) {
    std::erase_if(settings, [&](const auto& setting) {
        if (!is_credential(setting.first, setting.second)) return false;
        reporter.warning(
            fmt::format("[spark] {} may be a credential, so it is left out; {}", setting.first, instead.setting));
        return true;
    });
    return settings;
}

Release shareable(Release release, Workspace& workspace, const Alternatives& instead) {
    // Elsewhere `$word` could be a password, but in [env] it is always a reference.
    static const RE2 k_bare_reference(R"((^|[^$])\$([A-Za-z_]\w*))");
    for (auto [name, value] : release.environment.variables) {
        RE2::GlobalReplace(&value, k_bare_reference, "\\1${\\2}");
        if (!is_credential(name, value)) continue;
        throw Error("[env] {} holds a credential, and anyone who can read the copy could read it", name)
            .with_hint(instead.variable)
            .as_usage();
    }
    Reporter& reporter = workspace.reporter();
    release.terms.settings = shareable_settings(release.terms.settings, reporter, instead);
    for (const LayerRef& layer : release.environment.overlays) {
        if (!LayerCache(workspace.cache()).is_private(layer.id)) continue;
        reporter.warning(fmt::format(
            "[files] \"{}\" holds a file that only its owner can read, so the copy is private too", layer.name()));
    }
    return release;
}

}  // namespace fatwood
