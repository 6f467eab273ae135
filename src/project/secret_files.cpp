#include "project/secret_files.hpp"

#include "base/files.hpp"
#include "os/process.hpp"
#include "project/toml.hpp"

namespace fatwood {

fs::path secret_file(const Manifest& manifest, const SecretSpec& secret) {
    return secret.file.starts_with("~/") ? fs::path(variable("HOME")) / secret.file.substr(2)
                                         : manifest.folder() / secret.file;
}

std::vector<SecretSpec> secrets_in_files(const Manifest& manifest) {
    std::vector<SecretSpec> secrets;
    if (!fs::exists(manifest.path)) return secrets;
    const auto add = [&](const Json& tables) {
        for (const auto& [name, place] : tables["secrets"].members()) {
            if (!place["file"].is_null())
                secrets.push_back({.name = name, .file = std::string(trim(place["file"].text()))});
        }
    };
    const Json root = to_json(parse_toml(read_text_file(manifest.path), manifest.path.filename()));
    add(root);
    for (const auto& [name, profile] : root["profile"].members()) add(profile);
    return secrets;
}

}  // namespace fatwood
