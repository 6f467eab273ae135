#include "wire/finding.hpp"

#include <algorithm>
#include <array>

namespace fatwood {

std::string_view name_of(Severity severity) {
    return k_severities.at(static_cast<size_t>(severity));
}

bool has_error(const Findings& findings) {
    return std::ranges::find(findings, Severity::error, &Finding::severity) != findings.end();
}

void sort_by_severity(Findings& findings) {
    std::ranges::stable_sort(findings, {}, &Finding::severity);
}

Json to_json(const Findings& findings) {
    return Json::object({{"findings", as_json(findings)}});
}

}  // namespace fatwood
