#include <csignal>

#include "cli/arguments.hpp"
#include "os/signals.hpp"
#include "os/tracer.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

int fail(Console& console, const Error& error, const Options& options) {
    console.report_error(error);
    // A program that asked for JSON gets the cause in that form too.
    if (options.json && !error.code.empty()) {
        console.print_json(to_json(Findings{{.code = error.code,
                                             .summary = with_public_addresses(error.what()),
                                             .evidence = split_lines(with_public_addresses(join(error.details, "\n"))),
                                             .fix = error.hint}}));
    }
    return error.exit_status;
}

int run_command_line(const Strings& words) {
    Console console;
    CommandLine line;
    try {
        line = parse_command_line(words);
        if (line.command == nullptr) {
            console.print(line.help);
            return 0;
        }
        console.set_verbosity(line.verbosity);
        Workspace workspace(line.options, console,
                            [&](const Findings& findings) { console.report_findings(findings); });
        Invocation invocation{workspace, console, line.given, line.forwarded};
        return line.command->run(invocation);
    } catch (const Error& error) {
        return fail(console, error, line.options);
    } catch (const std::exception& error) {
        return fail(console, Error("{}", error.what()), line.options);
    }
}

}  // namespace
}  // namespace fatwood

int main(int argc, char** argv) {
    if (argc > 3 && std::string_view(argv[1]) == fatwood::k_trace_option)
        return fatwood::run_tracer(argv[2], {argv + 3, argv + argc});
    std::signal(SIGPIPE, SIG_IGN);
    fatwood::catch_interrupts();
    return fatwood::run_command_line({argv + 1, argv + argc});
}
