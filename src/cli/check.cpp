#include "check/steps/check.hpp"

#include <algorithm>

#include "check/steps/suggest.hpp"
#include "check/verdict.hpp"
#include "cli/command.hpp"
#include "workspace/job_manifest.hpp"
#include "workspace/locking.hpp"

namespace fatwood {
namespace {

CheckedJob job_of(const Invocation& call) {
    CheckedJob job{.main_class = call.value("--class")};
    for (const fs::path path : call.values("JAR")) {
        if (!fs::is_regular_file(path)) throw Error("there is no jar at {}", path).as_usage();
        job.jars.push_back(fs::absolute(path));
    }
    return job;
}

std::string tally(const Findings& findings) {
    Strings counts;
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
        const auto count = std::ranges::count(findings, severity, &Finding::severity);
        if (count > 0) counts.push_back(counted(count, name_of(severity)));
    }
    return counts.empty() ? "no findings" : join(counts, ", ");
}

void print_report(Console& console, const Findings& findings, const Target& target) {
    console.print_findings(findings);
    console.print(fmt::format("{}Checked for {} (Spark {}, Scala {}, Java {}): {}.", findings.empty() ? "" : "\n",
                              target.name, target.spark, target.scala, target.java.empty() ? "not known" : target.java,
                              tally(findings)));
    for (const std::string& note : target.notes) console.print("note: " + note);
}

void mention_next_steps(Console& console, const Findings& findings, const Lock& lock, bool has_suggested) {
    if (!has_error(findings)) return;
    const bool can_suggest = std::ranges::any_of(findings, [&](const Finding& finding) {
        return finding.severity == Severity::error && package_to_replace(finding, lock) != nullptr;
    });
    if (can_suggest && !has_suggested) console.status("`fatwood check --suggest` looks for a release that passes");
    console.status(
        fmt::format("to accept a finding, list it in [check] allow, as \"{}\"", allow_entry(findings.front())));
}

int check(Invocation& call) {
    const CheckedJob job = job_of(call);
    choose_manifest_for(call.workspace, call.values("JAR"));
    if (job.jars.empty()) call.workspace.require_manifest();
    const Lock lock = ensure_lock(call.workspace);
    Findings findings = check_environment(call.workspace, lock, job);
    if (call.has("--suggest")) add_suggestions(call.workspace, lock, findings);
    const Target& target = call.workspace.target();
    if (call.wants_json()) {
        call.console.print_json(
            to_json(findings).set("target", Json::object({{"name", target.name}, {"notes", target.notes}})));
    } else {
        print_report(call.console, findings, target);
        mention_next_steps(call.console, findings, lock, call.has("--suggest"));
    }
    return has_error(findings) ? 1 : 0;
}

const Registration k_check({
    .name = "check",
    .summary = "Find before launch what would fail after it",
    .examples = "fatwood check\nfatwood check --suggest\nfatwood check target/app.jar --class com.example.Main",
    .parameters =
        {
            {"JAR", "An application's jars, to check along with the environment", Takes::many_values},
            {"--class", "The application's main class", Takes::one_value},
            {"--suggest", "For a Maven package that does not fit, check nearby releases and name one that passes"},
        },
    .run = check,
});

}  // namespace
}  // namespace fatwood
