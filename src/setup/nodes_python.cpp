#include "setup/nodes_python.hpp"

#include <unistd.h>

#include "os/process.hpp"

namespace fatwood {
namespace {

constexpr std::chrono::seconds k_timeout{60};
constexpr const char* k_question =
    "import sys; print('%d.%d %s' % (sys.version_info[0], sys.version_info[1], sys.executable))";

std::string locked_version(const Environment& environment) {
    for (const std::string& entry : environment.python_path) {
        std::string version = replace_all(fs::path(entry).parent_path().filename().native(), "python", "");
        if (entry == site_hook_folder(version)) return version;
    }
    throw Error("the environment does not say which version of Python it is for");
}

}  // namespace

std::string find_nodes_python(const Environment& environment, const StringMap& variables) {
    const std::string wanted = locked_version(environment);
    Strings names{environment.python};
    if (!contains(environment.python, "/")) {
        names = {value_or(variables, "PYSPARK_PYTHON"), environment.python, "python" + wanted};
        std::erase(names, "");
    }
    Strings findings;
    std::string code = "interpreter-unusable";
    for (const std::string& name : names) {
        const std::optional<fs::path> program =
            contains(name, "/") ? name
                                : find_program(name, value_or(variables, "PATH", "/usr/local/bin:/usr/bin:/bin"));
        if (!program || access(program->c_str(), X_OK) != 0) {
            findings.push_back(name + " is not there");
            continue;
        }
        const Outcome answer =
            run({.arguments = {*program, "-S", "-c", k_question}, .variables = variables, .timeout = k_timeout});
        const auto [version, path] = split_once(trim(answer.output), ' ');
        if (answer.ok() && version == wanted) return path;
        if (answer.ok()) code = "python-version-mismatch";
        findings.push_back(answer.ok() ? fmt::format("{} is Python {}", *program, version)
                                       : fmt::format("{} does not start: {}", *program, last_lines(answer.errors, 3)));
    }
    throw Error("the packages are locked for the nodes' own Python {}, which this machine does not have", wanted)
        .with_code(code)
        .with_detail(join(findings, "\n"))
        .with_hint("correct `version` or `interpreter` in [python], or remove `interpreter` to ship one");
}

}  // namespace fatwood
