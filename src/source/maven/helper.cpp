#include "source/maven/helper.hpp"

#include "base/embedded.hpp"
#include "os/process.hpp"
#include "source/addresses.hpp"
#include "source/maven/failures.hpp"

namespace fatwood::maven {
namespace {

// The optimising compiler costs most of a second, and then makes TLS and hashing three times as fast.
constexpr uint64_t k_bytes_worth_optimising = 40 << 20;

// The settings of the Maven that is installed here, if one is.
std::string global_settings() {
    fs::path home = variable("MAVEN_HOME");
    if (const auto program = home.empty() ? find_program("mvn") : std::nullopt) {
        home = fs::canonical(*program).parent_path().parent_path();
    }
    return home.empty() ? "" : (home / "conf/settings.xml").string();
}

// The -D options that Maven or Spark's own resolver would start with: trust stores and proxies, often with passwords.
StringMap system_properties() {
    StringMap properties;
    for (const std::string& option : split_words(variable("SPARK_SUBMIT_OPTS") + " " + variable("MAVEN_OPTS"))) {
        if (!option.starts_with("-D") || option.size() == 2) continue;
        const auto [name, value] = split_once(option.substr(2), '=');
        if (!name.empty()) properties[name] = value;
    }
    return properties;
}

// What POMs test in their profiles and put in their classifiers.
StringMap target_properties(const Target& target) {
    const bool arm = target.arch == "aarch64";
    const std::string cpu = arm ? "aarch_64" : "x86_64";
    return {{"java.version", target.java == "8" ? "1.8" : target.java},
            {"java.home", "/"},
            {"os.name", "Linux"},
            {"os.arch", arm ? "aarch64" : "amd64"},
            {"os.detected.name", "linux"},
            {"os.detected.arch", cpu},
            {"os.detected.classifier", "linux-" + cpu}};
}

Strings java_command(const SourceContext& context, uint64_t expected_bytes) {
    // The helper runs only its own classes, so verifying them would be a tenth of its time for nothing.
    Strings command{context.java(), "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockDiagnosticVMOptions",
                    "-XX:-BytecodeVerificationRemote", "-XX:-UsePerfData"};
    if (expected_bytes < k_bytes_worth_optimising) command.emplace_back("-XX:TieredStopAtLevel=1");
    // The JVM refuses to start with two collectors.
    if (!contains(variable("JAVA_TOOL_OPTIONS") + variable("JDK_JAVA_OPTIONS") + variable("_JAVA_OPTIONS"), "GC")) {
        command.emplace_back("-XX:+UseSerialGC");
    }
    command.insert(command.end(), {"-jar", embedded_path(context.cache, "maven-helper.jar")});
    return command;
}

}  // namespace

fs::path cache_folder(const SourceContext& context) {
    return context.cache / "maven-v1";
}

Json helper_request(const SourceContext& context, const std::string& action, const std::vector<Coordinate>& packages) {
    Json wanted = Json::array();
    for (const Coordinate& package : packages) {
        wanted.push(StringMap{{"group", package.group},
                              {"artifact", package.artifact},
                              {"version", package.version},
                              {"classifier", package.classifier}});
    }
    const fs::path folder = context.manifest.folder();
    Strings repositories;
    for (const std::string& text : context.manifest.maven.repositories) {
        repositories.push_back(parse_repository(text, folder));
    }
    // Spark reads the same variable.
    const std::string central = variable("DEFAULT_ARTIFACT_REPOSITORY");
    const fs::path user_folder = fs::path(variable("HOME")) / ".m2";
    return Json::object({{"action", action},
                         {"packages", wanted},
                         {"properties", target_properties(context.target)},
                         {"systemProperties", system_properties()},
                         {"repositories", repositories},
                         {"central", central.empty() ? "" : parse_repository(central, folder)},
                         {"userSettings", (user_folder / "settings.xml").string()},
                         {"securitySettings", (user_folder / "settings-security.xml").string()},
                         {"globalSettings", global_settings()},
                         {"cache", (cache_folder(context) / "downloads").string()},
                         {"offline", context.network == Network::offline}});
}

Json ask_helper(const SourceContext& context, const Json& request, uint64_t expected_bytes) {
    // Under any other locale, Java cannot open a path that is not ASCII.
    StringMap variables = current_variables();
    variables["LC_ALL"] = "C.UTF-8";
    const Outcome outcome =
        run({.arguments = java_command(context, expected_bytes), .variables = variables, .input = request.dump()});
    if (!outcome.ok()) {
        Strings lines = split_lines(outcome.errors + outcome.output);
        // The JVM echoes its option variables, passwords included.
        std::erase_if(lines, [](const std::string& line) {
            return contains(line, "Picked up ") || contains(line, "BytecodeVerif");
        });
        lines.resize(std::min<size_t>(lines.size(), 8));
        throw Error("the Maven resolver ended with status {}", outcome.status)
            .with_detail(public_text(join(lines, "\n")))
            .with_hint("it needs Java 8 or later; JAVA_HOME chooses the Java");
    }
    Json reply = Json::parse(last_lines(outcome.output, 1), "the Maven resolver's answer");
    throw_if_failed(reply);
    for (const std::string& warning : repository_warnings(reply)) context.reporter.warning(warning);
    return reply;
}

Coordinate coordinate_of(const Json& node) {
    return {node["group"].text(), node["artifact"].text(), node["version"].text(), node["classifier"].text()};
}

}  // namespace fatwood::maven
