// The other end of python/fatwood/_program.py. The kernel writes lines of JSON to our standard input: its facts, then
// an answer to each call. Our calls are lines of JSON on standard output, each after a record separator.
#include "job/kernel/kernel.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "cli/command.hpp"
#include "cli/doctor.hpp"
#include "diagnose/doctor/examine.hpp"
#include "diagnose/failure_watch.hpp"
#include "os/signals.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

constexpr int k_protocol = 1;

// Nothing at the end. The kernel writes no line before it is asked, so none of the next is read.
std::optional<Json> read_message() {
    const File input(dup(STDIN_FILENO), "the kernel");
    std::string line;
    for (std::array<char, 1 << 16> buffer; !line.ends_with('\n');) {
        const size_t count = input.read_some(buffer);
        if (count == 0) return std::nullopt;
        line.append(buffer.data(), count);
    }
    return Json::parse(line, "the kernel's message");
}

void send(Console& console, const std::string& action, const Json& arguments = Json::object()) {
    console.print("\x1e" + Json::object({{"action", action}, {"arguments", arguments}}).dump());
}

void send_failure(Console& console, Error error) {
    FailureWatch::add_cause(error);
    send(console, "fail",
         Json::object(
             {{"message", with_public_addresses(error.full_text())}, {"code", error.code}, {"fix", error.hint}}));
}

Kernel connect(Console& console, const Json& facts) {
    Kernel kernel{.facts = facts};
    kernel.call = [&console](const std::string& action, const Json& arguments) {
        send(console, action, arguments);
        const std::optional<Json> answer = read_message();
        if (!answer) throw Error("the kernel has ended");
        return *answer;
    };
    kernel.stay = [&console] {
        send(console, "finish");
        while (read_message()) throw_if_interrupted();
    };
    return kernel;
}

Json doctor(Invocation& call, const Kernel& kernel) {
    const Examination examination = examine_session(call.workspace, kernel);
    const Comparison comparison = compare_nodes(examination);
    const Findings findings = diagnose(examination);
    const Summary summary = summarise(examination, comparison);
    print_report(call.console, summary, findings);
    return Json::object(
        {{"report", report_json(examination, comparison, findings)}, {"html", report_tables(summary, findings)}});
}

int serve(Invocation& call, const Kernel& kernel) {
    const std::string task = call.value("TASK");
    if (task == "session") return serve_session(call.workspace, kernel);
    if (task != "attach" && task != "doctor") throw Error("there is no task '{}'", task).as_usage();
    if (task == "attach") attach_to_session(call.workspace, kernel);
    send(call.console, "finish", task == "doctor" ? doctor(call, kernel) : Json::object());
    return 0;
}

int kernel_command(Invocation& call) {
    const std::optional<Json> facts = isatty(STDIN_FILENO) == 1 ? std::nullopt : read_message();
    if (!facts || !facts->is_object() || (*facts)["protocol"].integer() != k_protocol) {
        throw Error("`fatwood kernel` is run only by the Python package of the same version")
            .with_hint("in Python: import fatwood; spark = fatwood.session()")
            .as_usage();
    }
    try {
        return serve(call, connect(call.console, *facts));
    } catch (const Error& error) {
        send_failure(call.console, error);
        return error.exit_status;
    }
}

const Registration k_kernel({.name = "kernel",
                             .summary = "Serve `import fatwood` in a notebook; the Python package runs this",
                             .examples = "python -c 'import fatwood; fatwood.session().range(3).show()'",
                             .parameters = {{"TASK", "session, attach or doctor", Takes::one_value, true}},
                             .run = kernel_command});

}  // namespace
}  // namespace fatwood
