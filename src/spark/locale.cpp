#include "spark/locale.hpp"

#include "os/process.hpp"
#include "wire/names.hpp"

namespace fatwood {

void give_java_a_locale(StringMap& variables, std::string_view settings) {
    if (is_ascii(settings) && is_ascii(fs::current_path().native()) &&
        std::ranges::all_of(variables, [](const auto& entry) { return is_ascii(entry.second); })) {
        return;
    }
    std::string chosen = "C.UTF-8";
    // This program is static, and cannot tell for itself what the system's C library would load.
    if (const auto locale = find_program("locale", "/usr/bin:/bin")) {
        const Outcome present = run({.arguments = {*locale, "charmap"}, .variables = variables});
        if (present.errors.empty() && trim(present.output) != k_ascii_encoding) return;
        const Strings installed = split_lines(run({.arguments = {*locale, "-a"}}).output);
        // glibc before 2.35 may lack the neutral one.
        if (!contains(installed, "C.utf8") && contains(installed, "en_US.utf8")) chosen = "en_US.UTF-8";
    }
    variables["LC_ALL"] = chosen;
}

}  // namespace fatwood
