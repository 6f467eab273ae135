#include "check/steps/check.hpp"

#include "check/steps/check_locked.hpp"
#include "check/steps/check_native.hpp"
#include "check/verdict.hpp"
#include "project/toml.hpp"

namespace fatwood {

Findings check_environment(Workspace& workspace, const Lock& lock, const CheckedJob& job) {
    Findings findings = check_locked(workspace, lock, job);
    std::ranges::move(check_native_code(workspace, lock, job), std::back_inserter(findings));
    findings = merge_findings(std::move(findings));
    std::erase_if(findings, [&](const Finding& finding) {
        if (!is_allowed(finding, workspace.manifest().allowed_findings)) return false;
        workspace.reporter().verbose(fmt::format("[check] allow passes over {}", allow_entry(finding)));
        return true;
    });
    return findings;
}

void check_before_launch(Workspace& workspace, const Lock& lock, const CheckedJob& job, std::string_view outcome) {
    if (workspace.options().no_check) return;
    Findings findings = check_environment(workspace, lock, job);
    std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::note; });
    if (!findings.empty()) workspace.show(findings);
    if (!has_error(findings)) return;
    Strings entries;
    for (const Finding& finding : findings) {
        if (finding.severity == Severity::error) entries.push_back(toml_string(allow_entry(finding)));
    }
    throw Error("{}: the check found {}", outcome, counted(entries.size(), "error"))
        .with_hint(fmt::format("to go on anyway, put --no-check before the command, or `allow = [{}]` in [check]",
                               join(entries, ", ")));
}

}  // namespace fatwood
