#pragma once

#include "base/json.hpp"
#include "base/text.hpp"

namespace fatwood {

enum class Severity { error, warning, note };
inline constexpr std::array<std::string_view, 3> k_severities{"error", "warning", "note"};

// The one shape in which check, doctor and explain report.
struct Finding {
    std::string code;  // names the cause, such as "jar-conflict"
    Severity severity = Severity::error;
    std::string subject;  // what it is about; `[check] allow` matches "code" or "code:subject"
    std::string summary;
    Strings evidence;
    std::string fix;
    Strings nodes;

    bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

std::string_view name_of(Severity severity);
bool has_error(const Findings& findings);
// Errors first; the order within a severity is kept.
void sort_by_severity(Findings& findings);

// {"findings": [...]}
Json to_json(const Findings& findings);

}  // namespace fatwood
