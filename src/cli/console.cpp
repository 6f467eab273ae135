#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "os/process.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view k_erase_line = "\r\033[K";

bool is_terminal(int descriptor) {
    return isatty(descriptor) == 1 && variable("TERM") != "dumb";
}

std::string label(Severity severity, std::string_view text, int descriptor) {
    if (!is_terminal(descriptor) || !variable("NO_COLOR").empty()) return std::string(text);
    const int colour = severity == Severity::error ? 31 : severity == Severity::warning ? 33 : 36;
    return fmt::format("\033[1;{}m{}\033[0m", colour, text);
}

// Text from logs and nodes must not steer the terminal.
std::string printable(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7f; }, '?');
    return text;
}

std::string format_findings(const Findings& findings, int descriptor) {
    constexpr size_t k_nodes_shown = 6;
    Strings blocks;
    for (const Finding& finding : findings) {
        std::string body = finding.summary + "\n";
        for (const std::string& line : finding.evidence) body += "  | " + replace_all(line, "\n", "\n  | ") + "\n";
        if (!finding.nodes.empty()) body += fmt::format("  on: {}\n", some_of(finding.nodes, k_nodes_shown));
        if (!finding.fix.empty()) body += "  fix: " + replace_all(finding.fix, "\n", "\n       ") + "\n";
        const std::string heading = fmt::format("{}[{}]", name_of(finding.severity), finding.code);
        blocks.push_back(label(finding.severity, heading, descriptor) + ": " + printable(body));
    }
    return join(blocks, "\n");
}

size_t width_of(std::string_view text) {
    return static_cast<size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

std::string format_bar(const std::string& task, uint64_t done, uint64_t total, const std::string& amount) {
    constexpr uint64_t k_width = 24;
    const uint64_t filled = k_width * done / total;
    const std::string bar =
        fmt::format("{} [{}{}] {}", task, std::string(filled, '='), std::string(k_width - filled, ' '), amount);
    winsize window{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    return window.ws_col > 0 ? bar.substr(0, window.ws_col - 1U) : bar;
}

// False once the reader has gone.
bool write_all(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor, text.data(), text.size()));
        if (count < 0) return false;
        text.remove_prefix(static_cast<size_t>(count));
    }
    return true;
}

}  // namespace

void Console::write(int descriptor, std::string_view text) {
    const std::lock_guard guard(m_mutex);
    if (std::exchange(m_bar_is_shown, false)) write_all(STDERR_FILENO, k_erase_line);
    if (!write_all(descriptor, text) && descriptor == STDOUT_FILENO && errno != EPIPE) {
        throw system_error("write to", "standard output");
    }
}

void Console::print(std::string_view line) {
    write(STDOUT_FILENO, std::string(line) + "\n");
}

void Console::print_json(const Json& json) {
    print(json.pretty());
}

void Console::print_table(const std::vector<Strings>& rows) {
    std::vector<size_t> widths;
    for (const Strings& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
    }
    for (const Strings& row : rows) {
        std::string line;
        for (size_t i = 0; i < row.size(); ++i) line += row[i] + std::string(widths[i] - width_of(row[i]) + 2, ' ');
        print(printable(line.substr(0, line.find_last_not_of(' ') + 1)));
    }
}

void Console::print_findings(const Findings& findings) {
    write(STDOUT_FILENO, format_findings(findings, STDOUT_FILENO));
}

void Console::report_findings(const Findings& findings) {
    write(STDERR_FILENO, format_findings(findings, STDERR_FILENO));
}

void Console::report_error(const Error& error) {
    const std::string heading = error.code.empty() ? "error" : fmt::format("error[{}]", error.code);
    write(STDERR_FILENO, fmt::format("{}: {}\n", label(Severity::error, heading, STDERR_FILENO),
                                     printable(with_public_addresses(error.full_text()))));
}

void Console::status(const std::string& message) {
    if (m_verbosity != Verbosity::quiet) write(STDERR_FILENO, "fatwood: " + message + "\n");
}

void Console::verbose(const std::string& message) {
    if (m_verbosity == Verbosity::verbose) status(message);
}

void Console::warning(const std::string& message) {
    write(STDERR_FILENO, fmt::format("{}: {}\n", label(Severity::warning, "warning", STDERR_FILENO), message));
}

void Console::progress(const std::string& task, uint64_t done, uint64_t total, Unit unit) {
    if (m_verbosity == Verbosity::quiet) return;
    if (done >= total) return write(STDERR_FILENO, "");
    const bool terminal = is_terminal(STDERR_FILENO);
    const std::lock_guard guard(m_mutex);
    const auto now = std::chrono::steady_clock::now();
    if (m_job_is_mid_line || now - m_last_progress < (!terminal ? 5000ms : m_bar_is_shown ? 100ms : 0ms)) return;
    m_last_progress = now;
    const std::string amount = unit == Unit::bytes ? fmt::format("{} of {}", human_bytes(done), human_bytes(total))
                                                   : fmt::format("{} of {}", done, total);
    write_all(STDERR_FILENO, terminal ? std::string(k_erase_line) + format_bar(task, done, total, amount)
                                      : fmt::format("fatwood: {}: {}\n", task, amount));
    m_bar_is_shown = terminal;
}

void Console::relay(Stream stream, std::string_view data) {
    const std::lock_guard guard(m_mutex);
    if (std::exchange(m_bar_is_shown, false)) write_all(STDERR_FILENO, k_erase_line);
    write_all(stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO, data);
    m_job_is_mid_line = !data.ends_with('\n');
}

}  // namespace fatwood
