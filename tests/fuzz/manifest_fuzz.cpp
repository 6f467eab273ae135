#include "fuzz.hpp"
#include "project/manifest.hpp"

using namespace fatwood;

void fuzz_one(std::string_view bytes) {
    for (const char* profile : {"", "prod"}) {
        for (const auto& [path, source] : parse_manifest(bytes, "fatwood.toml", profile).files) {
            require(!path.starts_with('/') && !contains(split(path, '/'), ".."));
        }
    }
}
