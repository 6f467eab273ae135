#include "diagnose/inspection.hpp"

#include "diagnose/explainer.hpp"
#include "job/run.hpp"
#include "os/process.hpp"

namespace fatwood {
namespace {

// Keeps Spark's own output for when it fails, and passes on the application's word of its progress.
class SparkOutput {
public:
    explicit SparkOutput(Reporter& reporter) : m_reporter(reporter) {}

    void take(Stream stream, std::string_view data) {
        constexpr std::string_view k_status = "fatwood-status: ";
        m_explainer.feed(stream, data);
        feed_lines(m_pending[stream], data, [&](const std::string& line) {
            if (line.starts_with(k_status)) return m_reporter.status(line.substr(k_status.size()));
            m_reporter.verbose(line);
            remember(line);
        });
    }

    // Adds the cause, where the output shows one.
    Error explain(Error error) {
        const Findings findings = m_explainer.finish().findings;
        if (findings.empty()) {
            if (!m_complaints.empty()) error.with_detail(join(m_complaints, "\n"));
            return error;
        }
        error.with_detail(findings[0].summary).with_detail(join(findings[0].evidence, "\n"));
        return error.with_code(findings[0].code).with_hint(findings[0].fix);
    }

private:
    void remember(const std::string& line) {
        constexpr size_t k_lines_kept = 8;
        const bool is_routine = line.empty() || line.starts_with('\t') || contains(line, " INFO ") ||
                                contains(line, "NativeCodeLoader") || contains(line, "log4j");
        if (!is_routine && m_complaints.size() < k_lines_kept) m_complaints.push_back(line);
    }

    Reporter& m_reporter;
    Explainer m_explainer{JobBackground()};
    std::map<Stream, std::string> m_pending;
    Strings m_complaints;
};

void write_orders(const Inspection& inspection, const Environment& environment, const fs::path& folder) {
    NodeOrder order = inspection.order;
    if (inspection.request_in && inspection.surroundings == Surroundings::environment)
        order.request = inspection.request_in(environment);
    write_file(folder / "driver.order", order.text(), 0600);
    write_file(folder / "executor.order", order.text(), 0600);
    write_file(folder / "first.order", inspection.first_executor.value_or(order).text(), 0600);
}

Strings application_arguments(Strings options) {
    refuse_application(options,
                       "give only the options of your job, such as --master and --conf; add its jar with --jars");
    // The answers are saved on the driver's disk.
    options.insert(options.end(),
                   {"--deploy-mode", "client", "--class", "fatwood.inspect.Inspection", "spark-internal"});
    return options;
}

void wire_inspection(SubmitLine& line, const Inspection& inspection, const fs::path& folder) {
    line.append("spark.plugins.defaultList", "fatwood.inspect.InspectionPlugin", ',');
    line.set("spark.fatwood.inspection.folder", folder);
    line.set("spark.fatwood.inspection.python", variable("PYSPARK_PYTHON"));
    line.set("spark.fatwood.inspection.secondsToStart", std::to_string(inspection.time_to_start.count()));
    line.set("spark.fatwood.inspection.secondsToAnswer", std::to_string(inspection.time_to_answer.count()));
    // An application with no task would be given no executor, and one that waited for a share of them would not start.
    line.set("spark.dynamicAllocation.enabled", "false");
    line.set("spark.scheduler.minRegisteredResourcesRatio", "0");
    line.set("spark.ui.enabled", "false");
    // YARN's nodes get PySpark only with an application that says it is Python.
    if (topology_of(line, current_variables()).master == Master::yarn) line.set("spark.yarn.isPython", "true");
    if (line.get("spark.app.name").empty()) line.set("spark.app.name", "fatwood inspection");
}

std::string silence_of(const std::string& state, const std::string& cause, const Inspection& inspection) {
    if (state == "GRANTED") return fmt::format("it did not start within {} s", inspection.time_to_start.count());
    if (state == "STARTED") return fmt::format("it gave no answer within {} s", inspection.time_to_answer.count());
    return state == "LOST" ? "it ended before it answered: " + cause : cause;
}

InspectionResult read_roll(const Strings& lines, const fs::path& folder, const Inspection& inspection) {
    InspectionResult result;
    size_t executors = 0;
    for (size_t i = 1; i < lines.size(); ++i) {
        const Strings fields = split(lines[i], '\t');
        NodeAnswer node{fields.at(0), fields.at(1), "", silence_of(fields.at(2), fields.at(3), inspection)};
        if (node.silence.empty()) node.output = read_file(folder / (node.executor + ".answer"));
        if (!node.is_driver()) ++executors;
        result.nodes.push_back(std::move(node));
    }
    std::ranges::sort(result.nodes, {}, [](const NodeAnswer& node) {
        return node.is_driver() ? -1 : parse_integer(node.executor).value_or(0);
    });
    const auto wanted = static_cast<size_t>(parse_integer(lines.at(0)).value_or(0));
    result.never_granted = wanted - std::min(wanted, executors);
    return result;
}

}  // namespace

InspectionResult inspect_cluster(Workspace& workspace, const Inspection& inspection) {
    JobRequest request{.start = inspection.surroundings == Surroundings::plain ? Start::bare : Start::session,
                       .arguments = application_arguments(inspection.spark_options),
                       .is_checked = false,
                       .runs_no_task = true};
    Reporter silent;
    const TempDir folder(Store::choose({}, silent).scratch());

    SparkOutput output(workspace.reporter());
    std::map<std::string, Error> set_up_failures;
    request.adjust = [&](LaunchPlan& plan, const Environment& environment, const Assembled& /*driver*/) {
        write_orders(inspection, environment, folder.path());
        wire_inspection(plan.line, inspection, folder.path());
    };
    request.on_output = [&](Stream stream, std::string_view data) { output.take(stream, data); };
    request.on_event = [&](const JobEvent& event) {
        if (event.kind() == "failed")
            set_up_failures.emplace(event.executor == "driver" ? "local" : event.executor, failure_in(event.details));
    };
    const int status = run_job(workspace, request);

    const auto roll = read_file_if_present(folder.path() / "roll");
    if (!roll && status > 128) {
        Error stopped("Spark was stopped by signal {}", status - 128);
        stopped.exit_status = status;
        throw stopped;
    }
    if (!roll) throw output.explain(Error("Spark did not start").with_hint("-v shows all of Spark's output"));
    InspectionResult result = read_roll(split_lines(*roll), folder.path(), inspection);
    if (std::ranges::all_of(result.nodes, &NodeAnswer::is_driver)) {
        throw output.explain(
            Error("the cluster granted no executor within {} s", inspection.time_to_start.count())
                .with_hint("check that the master can be reached and has workers, and that one of them has the cores "
                           "and memory free that an executor asks for"));
    }
    for (NodeAnswer& node : result.nodes) {
        if (set_up_failures.contains(node.executor)) node.set_up_failure = set_up_failures.at(node.executor);
    }
    return result;
}

}  // namespace fatwood
