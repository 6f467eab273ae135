#include "diagnose/delivered_logs.hpp"

#include <re2/re2.h>

#include <ctime>
#include <set>

#include "base/files.hpp"
#include "binary/gunzip.hpp"

namespace fatwood {
namespace {

constexpr uint64_t k_largest_log = 256'000'000;
constexpr size_t k_kept_at_each_end = 1 << 16;
constexpr int64_t k_microseconds = 1'000'000;

// One of the platform's scripts on one node.
struct Delivery {
    ScriptRun run;
    std::string output, errors, controller;
};

// What a file's path says. The files of one delivery have one key.
struct Place {
    std::string key;
    std::string Delivery::* part = &Delivery::output;
    ScriptRun run{.state = ScriptState::unknown};
};

int64_t time_of(const std::string& text, const char* format) {
    std::tm parts{};
    return strptime(text.c_str(), format, &parts) == nullptr ? 0 : timegm(&parts) * k_microseconds;
}

// CLUSTER/init_scripts/CLUSTER_10_0_0_5/20260131_120000_00_NAME.stdout.log
std::optional<Place> on_databricks(const std::string& path) {
    static const RE2 k_file(R"((.*/([^/]*)/(\d{8}_\d{6})_(\d{1,6})_([^/]+))\.(stdout|stderr)\.log)");
    static const RE2 k_node(R"((.+)_(\d+_\d+_\d+_\d+))");
    Place place;
    std::string time, stream, address;
    ScriptRun& run = place.run;
    if (!RE2::FullMatch(path, k_file, &place.key, &run.host, &time, &run.position, &run.script, &stream)) return {};
    if (RE2::FullMatch(std::string(run.host), k_node, &run.application, &address))
        run.host = replace_all(address, "_", ".");
    run.started = time_of(time, "%Y%m%d_%H%M%S");
    if (stream == "stderr") place.part = &Delivery::errors;
    return place;
}

// CLUSTER/node/INSTANCE/bootstrap-actions/1/stdout
std::optional<Place> on_emr(const std::string& path) {
    static const RE2 k_file(
        R"((.*?(?:/(j-[^/]+)/node)?/([^/]*)/bootstrap-actions/(\d{1,6}))/(stdout|stderr|controller))");
    Place place;
    std::string stream;
    ScriptRun& run = place.run;
    if (!RE2::FullMatch(path, k_file, &place.key, &run.application, &run.host, &run.position, &stream)) return {};
    run.script = fmt::format("bootstrap-action-{}", run.position);
    if (stream != "stdout") place.part = stream == "stderr" ? &Delivery::errors : &Delivery::controller;
    return place;
}

// In the staging bucket, CLUSTER_UUID/NODE/dataproc-initialization-script-0_output; on a node, ...-0.log
std::optional<Place> on_dataproc(const std::string& path) {
    static const RE2 k_file(
        R"(.*?(?:/([0-9a-f]{8}-[0-9a-f-]{27}))?/([^/]*)/dataproc-initialization-script-(\d{1,6})(?:_output|\.log))");
    Place place{.key = path};
    ScriptRun& run = place.run;
    if (!RE2::FullMatch(path, k_file, &run.application, &run.host, &run.position)) return {};
    run.script = fmt::format("initialization-script-{}", run.position);
    return place;
}

std::optional<Place> place_of(const fs::path& file) {
    const std::string path = file.extension() == ".gz" ? fs::path(file).replace_extension() : file;
    for (const auto recognise : {on_databricks, on_emr, on_dataproc}) {
        if (auto place = recognise(path)) return place;
    }
    return {};
}

// Some clients unpack what they download, and leave the name as it was.
std::string read_log(const fs::path& path) {
    const std::string bytes = read_file(path, k_largest_log);
    return normalise_text(bytes.starts_with("\x1f\x8b") ? gunzip(bytes, k_largest_log) : bytes);
}

void set_status(ScriptRun& run, int64_t status) {
    run.exit_status = status;
    run.state = status == 0 ? ScriptState::succeeded : ScriptState::failed;
}

void read_controller(const std::string& text, ScriptRun& run) {
    static const RE2 k_start(R"((\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d))");
    static const RE2 k_status(R"((?:ended with exit code|failed with code) '?(\d{1,3}))");
    static const RE2 k_time(R"(total process run time: (\d+) seconds)");
    if (std::string time; RE2::PartialMatch(text, k_start, &time)) run.started = time_of(time, "%FT%T");
    if (int64_t status = 0; RE2::PartialMatch(text, k_status, &status)) set_status(run, status);
    RE2::PartialMatch(text, k_time, &run.seconds);
}

// Takes the lines that data/platforms/install.sh frames its log with.
bool read_frame_line(const std::string& line, ScriptRun& run) {
    static const RE2 k_began(R"(fatwood: began at (\d{1,11}) as (\w+))");
    static const RE2 k_ended(R"(fatwood: ended with status (\d{1,3}) after (\d+) s)");
    std::string role;
    int64_t number = 0;
    if (RE2::FullMatch(line, k_began, &number, &role)) {
        run.script = "fatwood";
        run.started = number * k_microseconds;
        run.executor = role == "executor" ? "" : "driver";
        if (run.state == ScriptState::unknown) run.state = ScriptState::unfinished;
        return true;
    }
    if (!RE2::FullMatch(line, k_ended, &number, &run.seconds)) return false;
    set_status(run, number);
    return true;
}

// A log that was cut short may end in half a report.
std::optional<ScriptRun> read_report(std::string_view line) {
    if (!line.starts_with(k_script_report_mark)) return {};
    try {
        return decode<ScriptRun>(line.substr(k_script_report_mark.size()), "the report");
    } catch (const Error&) {
        return {};
    }
}

void cap(std::string& output) {
    if (output.size() <= 2 * k_kept_at_each_end) return;
    const size_t left_out = output.size() - 2 * k_kept_at_each_end;
    output.replace(k_kept_at_each_end, left_out, fmt::format("\n[{} left out]\n", human_bytes(left_out)));
}

void add_runs(Delivery& delivery, ScriptRuns& runs) {
    ScriptRun& whole = delivery.run;
    read_controller(delivery.controller, whole);
    std::map<int64_t, ScriptRun> inner;
    ScriptRun* current = nullptr;
    for (const std::string& line : split_lines(delivery.output)) {
        if (current != nullptr && line.starts_with(k_script_output_mark)) {
            current->output += line.substr(k_script_output_mark.size()) + "\n";
        } else if (const auto report = read_report(line)) {
            current = &(inner[report->position] = *report);
        } else if (!read_frame_line(line, whole)) {
            whole.output += line + "\n";
        }
    }
    cap(whole.output += delivery.errors);
    runs.push_back(whole);
    for (auto& [position, run] : inner) {
        run.application = whole.application;
        run.host = whole.host;
        run.executor = whole.executor;
        runs.push_back(std::move(run));
    }
}

// Only our script says which node is the driver.
void put_drivers_first(ScriptRuns& runs) {
    std::set<std::pair<std::string, std::string>> drivers;
    for (const ScriptRun& run : runs) {
        if (run.executor == "driver") drivers.emplace(run.application, run.host);
    }
    for (ScriptRun& run : runs) {
        if (drivers.contains({run.application, run.host})) run.executor = "driver";
    }
    std::ranges::stable_sort(
        runs, {}, [](const ScriptRun& run) { return std::tuple(run.application, run.executor.empty(), run.host); });
}

}  // namespace

ScriptRuns read_delivered_logs(const fs::path& folder, Reporter& reporter) {
    if (!fs::is_directory(folder)) {
        throw Error("there is no folder at {}", without_credentials(folder.native()))
            .with_hint(fs::exists(folder) ? "give the folder of all nodes' logs; `fatwood explain` reads one file"
                                          : "copy the cluster's logs to this machine first")
            .as_usage();
    }
    std::map<std::string, Delivery> by_key;
    const auto options = fs::directory_options::skip_permission_denied;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(fs::canonical(folder), options)) {
        const std::optional<Place> place = place_of(entry.path());
        if (!place || !entry.is_regular_file()) continue;
        Delivery& delivery = by_key.try_emplace(place->key, Delivery{.run = place->run}).first->second;
        try {
            delivery.*place->part = read_log(entry.path());
        } catch (const Error& error) {
            reporter.warning(fmt::format("passed over {}: {}", entry.path(), error.what()));
        }
    }
    if (by_key.empty()) {
        throw Error("{} holds no init script's log of Databricks, EMR or Dataproc", folder)
            .with_hint(
                "copy the logs with their folders: init_scripts, bootstrap-actions, or google-cloud-dataproc-metainfo");
    }
    std::vector<Delivery*> deliveries;
    deliveries.reserve(by_key.size());
    for (auto& [key, delivery] : by_key) deliveries.push_back(&delivery);
    // Only Databricks' paths hold a time, and only its nodes run their scripts at every start.
    std::ranges::stable_sort(deliveries, {},
                             [](const Delivery* one) { return std::pair(one->run.started, one->run.position); });
    ScriptRuns runs;
    for (Delivery* delivery : deliveries) add_runs(*delivery, runs);
    put_drivers_first(runs);
    return runs;
}

}  // namespace fatwood
