#include "source/private_files.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "project/secret_files.hpp"
#include "source/file_states.hpp"

namespace fatwood {

bool is_private_name(std::string_view name) {
    static const Strings k_names = split_words(
        ".git .hg .svn .bzr .jj .env .envrc .netrc .ssh .gnupg .aws .azure .kube .docker .git-credentials .pypirc "
        ".npmrc .pgpass .my.cnf .s3cfg .boto .databrickscfg .vault-token");
    static const Strings k_patterns_to_fill_in = split_words(".example .sample .template .dist");
    if (!name.starts_with('.')) return false;
    if (contains(k_names, name) || name == ".env~") return true;
    return name.starts_with(".env.") && !contains(k_patterns_to_fill_in, name.substr(name.rfind('.')));
}

bool leads_to_private(const fs::path& root, const fs::path& real) {
    return std::ranges::any_of(real.lexically_relative(root),
                               [](const fs::path& part) { return is_private_name(part.native()); });
}

SecretFiles::SecretFiles(const Manifest& manifest) {
    for (const SecretSpec& secret : secrets_in_files(manifest))
        add(secret_file(manifest, secret), "the secret " + secret.name);
}

void SecretFiles::add(const fs::path& file, std::string what) {
    std::error_code absent;
    const uint64_t size = fs::file_size(file, absent);
    if (!absent) m_secrets.push_back({file, std::move(what), size});
}

std::string SecretFiles::same_file(const fs::path& file) const {
    for (const Secret& secret : m_secrets) {
        if (std::error_code absent; fs::equivalent(file, secret.file, absent)) return secret.what;
    }
    return "";
}

std::string SecretFiles::same_bytes(const fs::path& file) const {
    std::error_code absent;
    const uint64_t size = m_secrets.empty() ? 0 : fs::file_size(file, absent);
    for (const Secret& secret : m_secrets) {
        // Another profile's secret may be for another user to read.
        if (size == 0 || size != secret.size || access(secret.file.c_str(), R_OK) != 0) continue;
        if (MappedFile(file).bytes() == MappedFile(secret.file).bytes()) return secret.what;
    }
    return "";
}

std::string SecretFiles::same_file_or_copy(const fs::path& file) const {
    constexpr uint64_t k_fewest_telling_bytes = 12;
    std::string what = same_bytes(file);
    return what.empty() || fs::file_size(file) >= k_fewest_telling_bytes ? what : same_file(file);
}

std::string SecretFiles::state() const {
    std::string text;
    for (const Secret& secret : m_secrets) text += fmt::format("{}\n{}\n", secret.what, state_of(secret.file));
    return text;
}

void name_left_out(Reporter& reporter, const std::string& owner, const LeftOut& left_out) {
    Strings names;
    for (const auto& [path, reason] : left_out)
        names.push_back(reason.empty() ? path : fmt::format("{} ({})", path, reason));
    if (!names.empty()) reporter.warning(fmt::format("{} is shipped without {}", owner, join(names, ", ")));
}

}  // namespace fatwood
