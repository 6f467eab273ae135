#include "diagnose/doctor/examine.hpp"

#include "base/embedded.hpp"
#include "diagnose/doctor/rules.hpp"
#include "diagnose/inspection.hpp"
#include "job/kernel/live_session.hpp"
#include "os/process.hpp"
#include "release/release.hpp"

namespace fatwood {
namespace {

// Besides its checks, a node may have to fetch and hash a large environment, and to run a login shell.
constexpr std::chrono::seconds k_time_for_facts{120};
constexpr std::chrono::seconds k_time_to_set_up{900};
constexpr std::chrono::seconds k_doctors_patience{60};

void refuse_bad_name(const std::string& name, std::string_view kind, std::string_view forbidden,
                     std::string_view example) {
    const bool has_control = std::ranges::any_of(name, [](unsigned char c) { return c < ' '; });
    if (!name.empty() && !has_control && name.find_first_of(forbidden) == std::string::npos) return;
    throw Error("'{}' is not the name of {}", name, kind)
        .with_hint(fmt::format("give one name, such as {}", example))
        .as_usage();
}

Strings merged(const Strings& first, const Strings& second) {
    Strings names;
    for (const Strings& list : {first, second}) {
        for (const std::string& name : list) {
            if (!contains(names, name)) names.push_back(name);
        }
    }
    return names;
}

ProbeRequest probe_request(const Expectations& manifest, const DoctorRequest& request) {
    ProbeRequest probe{.imports = merged(manifest.imports, request.expect.imports),
                       .commands = merged(manifest.commands, request.expect.commands),
                       .libraries = merged(manifest.libraries, request.expect.libraries),
                       .classes = merged(manifest.classes, request.expect.classes),
                       .seconds = request.time_for_a_check.count(),
                       .python_script = std::string(embedded_file("doctor/probe.py")),
                       .shell_script = std::string(embedded_file("doctor/start_up.sh")),
                       .command_folders = doctor_rules().command_folders,
                       .library_folders = doctor_rules().library_folders};
    for (const std::string& name : probe.imports)
        refuse_bad_name(name, "a module", " ,/-=<>", "sklearn.svm (not the package's, scikit-learn)");
    for (const std::string& name : probe.commands)
        refuse_bad_name(name, "a command", name.starts_with('/') ? "" : " ,", "nvcc");
    for (const std::string& name : probe.libraries)
        refuse_bad_name(name, "a library", name.starts_with('/') ? ":" : " ,:", "libcuda.so.1");
    for (const std::string& name : probe.classes) refuse_bad_name(name, "a class", " ,/=:", "org.postgresql.Driver");
    return probe;
}

std::chrono::seconds time_to_answer(const ProbeRequest& probe, const Terms& terms, Surroundings surroundings) {
    const size_t checks =
        1 + probe.imports.size() + probe.commands.size() + probe.libraries.size() + probe.classes.size();
    const std::chrono::seconds time =
        k_time_for_facts + std::chrono::seconds(probe.seconds * static_cast<int64_t>(checks));
    return surroundings == Surroundings::plain ? time : time + terms.time_for_scripts + k_time_to_set_up;
}

ExaminedNode examined(const NodeAnswer& answer) {
    ExaminedNode node{answer.name(), answer.host, answer.executor, {}, answer.silence, answer.set_up_failure};
    if (node.silence.empty()) node.report = decode<NodeReport>(answer.output, "the report of " + node.name);
    return node;
}

}  // namespace

Examination examine_cluster(Workspace& workspace, const DoctorRequest& request) {
    const Terms terms = open_origin(workspace, request.spark_options).terms;
    const bool has_environment = terms.place || !terms.manifest.empty();
    const Surroundings surroundings =
        has_environment && !request.ignores_manifest ? Surroundings::environment : Surroundings::plain;
    ProbeRequest probe = probe_request(terms.expect, request);
    for (const SecretSpec& secret : terms.secrets)
        probe.secret_names.insert(probe.secret_names.end(), {secret.name, secret.variable});

    Examination examination{.needs_python = !probe.imports.empty() || !variable("PYSPARK_PYTHON").empty()};
    Inspection inspection{.spark_options = request.spark_options,
                          .surroundings = surroundings,
                          .order = {"probe", as_json(probe), probe.classes},
                          .time_to_start = request.time_to_start,
                          .time_to_answer = time_to_answer(probe, terms, surroundings)};
    inspection.request_in = [&](const Environment& environment) {
        examination.environment_id = probe.environment_id = environment.id().hex();
        examination.needs_python = !probe.imports.empty() || !environment.python.empty();
        examination.own_variables = environment.secret_names;
        for (const Variable& setting : environment.variables) examination.own_variables.push_back(setting.name);
        for (const LayerRef& layer : environment.all_layers()) probe.layers.push_back(layer.id.hex());
        probe.secret_names = merged(probe.secret_names, environment.secret_names);
        return as_json(probe);
    };
    const InspectionResult result =
        request.inspect ? request.inspect(inspection) : inspect_cluster(workspace, inspection);
    std::ranges::transform(result.nodes, std::back_inserter(examination.nodes), examined);
    examination.never_granted = result.never_granted;
    return examination;
}

Examination examine_session(Workspace& workspace, const Kernel& kernel) {
    LiveSession session(workspace, kernel);
    const std::optional<Environment> environment = session.environment();
    const Json& facts = kernel.facts;
    DoctorRequest request{.expect = {facts["imports"].strings(), facts["commands"].strings(),
                                     facts["libraries"].strings(), facts["classes"].strings()}};
    request.inspect = [&](const Inspection& inspection) {
        const Json probe = environment ? inspection.request_in(*environment) : inspection.order.request;
        const auto order_for = [&](const Workers& python) {
            return NodeOrder{"probe-session", python.to_json().set("probe", probe), inspection.order.classes};
        };
        const Workers workers = session.workers();
        InspectionResult result{session.ask_executors(order_for(workers), workers.secrets_address, k_doctors_patience)};
        const Workers own{facts["executable"].text(), facts["variables"].string_map()};
        result.nodes.insert(result.nodes.begin(), session.ask_driver(order_for(own)));
        return result;
    };
    Examination examination = examine_cluster(workspace, request);
    examination.is_session = examination.needs_python = true;
    return examination;
}

}  // namespace fatwood
