#include "build/secrets.hpp"

#include "base/files.hpp"
#include "os/process.hpp"
#include "project/field.hpp"
#include "project/secret_files.hpp"

namespace fatwood {
namespace {

constexpr size_t k_largest_secret = 64'000;

std::string read_secret(const Manifest& manifest, const SecretSpec& secret) {
    if (secret.file.empty()) {
        // A CI system gives an empty value for a secret that the job may not read.
        std::string value = variable(secret.variable.c_str());
        if (!value.empty()) return value;
        throw Error("the variable {} is not set, or is empty", secret.variable)
            .with_code("variable-missing")
            .with_hint("export it where you run fatwood");
    }
    const fs::path path = secret_file(manifest, secret);
    std::string value = read_text_file(path);
    value.erase(value.find_last_not_of('\n') + 1);
    if (value.empty()) throw Error("{} is empty", shown_path(path));
    if (value.find('\0') != std::string::npos)
        throw Error("{} is not text", shown_path(path)).with_hint("encode it with base64");
    return value;
}

}  // namespace

StringMap read_secrets(const std::vector<SecretSpec>& specs, const fs::path& manifest) {
    StringMap secrets;
    for (const SecretSpec& secret : specs) {
        try {
            if ((secrets[secret.name] = read_secret({.path = manifest}, secret)).size() > k_largest_secret)
                throw Error("it is larger than the limit of {}", human_bytes(k_largest_secret));
        } catch (Error& error) {
            throw error.at("[secrets] " + secret.name);
        }
    }
    return secrets;
}

}  // namespace fatwood
