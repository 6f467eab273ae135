#include "cli/doctor.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "cli/command.hpp"
#include "diagnose/doctor/examine.hpp"

namespace fatwood {
namespace {

std::chrono::seconds seconds_in(const Invocation& call, const std::string& option, std::chrono::seconds fallback) {
    constexpr int64_t k_longest = 86'400;
    if (!call.has(option)) return fallback;
    const int64_t seconds = parse_integer(call.value(option)).value_or(0);
    if (seconds < 1 || seconds > k_longest)
        throw Error("{} takes seconds, from 1 to {}, not '{}'", option, k_longest, call.value(option)).as_usage();
    return std::chrono::seconds(seconds);
}

// Said before the cluster is asked, not after.
void refuse_unwritable(const fs::path& page) {
    if (fs::is_directory(page)) throw Error("--html needs a file's name, and {} is a folder", page).as_usage();
    const fs::path place = fs::exists(page) ? page : fs::absolute(page).parent_path();
    if (access(place.c_str(), W_OK) != 0) throw system_error("write", page).as_usage();
}

int doctor(Invocation& call) {
    DoctorRequest request{
        .spark_options = call.forwarded,
        .expect = {call.values("--import"), call.values("--command"), call.values("--library"), call.values("--class")},
        .ignores_manifest = call.has("--plain")};
    request.time_to_start = seconds_in(call, "--wait", request.time_to_start);
    request.time_for_a_check = seconds_in(call, "--timeout", request.time_for_a_check);
    const fs::path page = call.value("--html");
    if (!page.empty()) refuse_unwritable(page);

    const Examination examination = examine_cluster(call.workspace, request);
    const Comparison comparison = compare_nodes(examination);
    const Findings findings = diagnose(examination);
    if (call.wants_json()) {
        call.console.print_json(report_json(examination, comparison, findings));
    } else {
        print_report(call.console, summarise(examination, comparison), findings);
    }
    if (examination.nodes.back().executor == "local")
        call.console.status("Spark ran in local mode, so this is only this machine; give --master to see a cluster");
    if (!page.empty()) {
        write_file(page, report_page(examination, comparison, findings));
        call.console.status(fmt::format("wrote {}", page));
    }
    return has_error(findings) ? 1 : 0;
}

const Registration k_doctor({
    .name = "doctor",
    .summary = "Show what real executors see, and why; takes spark-submit's options",
    .examples = "fatwood doctor --master yarn --num-executors 8 --command nvcc\n"
                "fatwood doctor --master spark://master:7077 --import pandas --library libcuda.so.1 --html doctor.html",
    .parameters = {{"--import", "A Python module to import on every node; may be repeated", Takes::many_values},
                   {"--command", "A command to find on the PATH; may be repeated", Takes::many_values},
                   {"--library", "A shared library to load; may be repeated", Takes::many_values},
                   {"--class", "A JVM class to load; may be repeated", Takes::many_values},
                   {"--html", "Also write the report to this file, as one page", Takes::one_value},
                   {"--plain", "Probe without the manifest's environment, as plain spark-submit would run"},
                   {"--wait", "Seconds to wait for the cluster to start an executor (default: 120)", Takes::one_value},
                   {"--timeout", "Seconds after which an import or library counts as hung (default: 60)",
                    Takes::one_value}},
    .forwards = Forwards::unknown_options,
    .run = doctor,
});

}  // namespace

void print_report(Console& console, const Summary& summary, const Findings& findings) {
    console.print(summary.headline + "\n");
    for (const auto& table : {summary.usual, summary.groups}) {
        console.print_table(table);
        if (!table.empty()) console.print("");
    }
    if (findings.empty()) console.print("No problems found.");
    console.print_findings(findings);
}

}  // namespace fatwood
