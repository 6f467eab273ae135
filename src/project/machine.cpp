#include "project/machine.hpp"

#include <re2/re2.h>

#include "base/files.hpp"
#include "machine/system.hpp"
#include "os/process.hpp"
#include "project/presets.hpp"

namespace fatwood {
namespace {

std::string first_match(const std::string& text, const std::string& pattern) {
    std::string found;
    RE2::PartialMatch(text, pattern, &found);
    return found;
}

// From a file of KEY="value" lines.
std::string setting_in(std::string_view text, const std::string& key) {
    return first_match(std::string(text), "(?m)^" + key + R"(=["']?([^"'\r\n]*))");
}

// Both of its streams; nothing where there is no such program.
std::string answer_of(Strings arguments) {
    if (!find_program(arguments[0])) return "";
    const Outcome outcome = run({.arguments = std::move(arguments), .timeout = std::chrono::seconds(30)});
    return outcome.output + outcome.errors;
}

// The real file's name usually tells, which saves starting it.
std::string python_version_by_name() {
    const auto program = find_program("python3");
    return program ? first_match(fs::canonical(*program).filename(), R"(^python(3\.\d+)$)") : "";
}

}  // namespace

std::string own_python_version() {
    const std::string named = python_version_by_name();
    return named.empty() ? first_match(answer_of({"python3", "--version"}), R"(Python (\d+\.\d+))") : named;
}

Target this_machine() {
    const auto java = find_java_home();
    return {.origin = TargetOrigin::this_machine,
            .java = java ? java_version_at(*java) : "",
            .python = python_version_by_name(),
            .arch = own_arch(),
            .os = own_os(),
            .glibc = own_glibc(),
            .cuda = gpu_driver().cuda};
}

std::optional<fs::path> find_java_home() {
    if (const fs::path home = variable("JAVA_HOME"); !home.empty()) {
        if (fs::exists(home / "bin" / "java")) return fs::absolute(home);
        throw Error("JAVA_HOME is {}, which has no bin/java", home).with_hint("correct JAVA_HOME, or unset it");
    }
    const auto program = find_program("java");
    if (!program) return std::nullopt;
    const fs::path home = fs::canonical(*program).parent_path().parent_path();
    if (fs::exists(home / "release") || fs::exists(home / "lib" / "rt.jar")) return home;
    // A version manager's shim.
    const std::string told =
        first_match(answer_of({*program, "-XshowSettings:properties", "-version"}), R"(java\.home = (.+))");
    return told.empty() ? std::nullopt : std::optional<fs::path>(told);
}

std::string java_version_at(const fs::path& home) {
    const std::string listed = setting_in(read_file_if_present(home / "release").value_or(""), "JAVA_VERSION");
    return java_feature_version(
        listed.empty() ? first_match(answer_of({home / "bin" / "java", "-version"}), R"(version "([^"]+))") : listed);
}

}  // namespace fatwood
