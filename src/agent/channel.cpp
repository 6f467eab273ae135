#include "agent/channel.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

namespace fatwood {

Channel::Channel() : m_input(STDIN_FILENO, "the line from Spark"), m_output(STDOUT_FILENO, "the line to Spark") {
    // A frame then crosses in one or two turns instead of sixteen or more.
    fcntl(STDIN_FILENO, F_SETPIPE_SZ, 1 << 20);
}

void Channel::tell(const std::string& line) {
    const std::lock_guard guard(m_writing);
    m_output.write(line + "\n");
}

std::string Channel::on_one_line(std::string_view text) {
    return replace_all(replace_all(trim(text), "\r", ""), "\n", "\t");
}

void Channel::send_event(std::string_view kind, Json details) {
    tell("event " + details.set("event", kind).dump());
}

void Channel::receive(std::span<char> buffer) {
    while (!buffer.empty()) {
        const size_t count = m_input.read_some(buffer);
        if (count == 0) throw Error("Spark closed its line to fatwood-node");
        buffer = buffer.subspan(count);
    }
}

size_t Channel::ask_for_length(const std::string& question) {
    tell("ask " + question);
    uint32_t header = 0;
    receive({reinterpret_cast<char*>(&header), sizeof header});
    const auto length = static_cast<int32_t>(ntohl(header));
    if (length >= 0) return static_cast<size_t>(length);
    std::string problem(static_cast<size_t>(-int64_t{length}), '\0');
    receive(problem);
    throw Error("cannot get the environment: {}", problem);
}

std::string Channel::ask(const std::string& question) {
    const std::lock_guard guard(m_asking);
    std::string answer(ask_for_length(question), '\0');
    receive(answer);
    return answer;
}

void Channel::read(const Digest& id, uint64_t offset, std::span<char> buffer) {
    // Keeps the driver's memory for each node small, and every message far below Spark's limit.
    constexpr size_t k_largest_read = size_t{2} << 20;
    const std::lock_guard guard(m_asking);
    while (!buffer.empty()) {
        const size_t wanted = std::min(buffer.size(), k_largest_read);
        const size_t count = ask_for_length(fmt::format("read {} {} {}", id.hex(), offset, wanted));
        if (count > wanted) throw Error("the driver sent more than was asked for");
        if (count == 0) throw LayerDamaged(id, "its file is missing or ends early");
        receive(buffer.first(count));
        buffer = buffer.subspan(count);
        offset += count;
    }
}

void Channel::replace(const Digest& id) {
    ask("replace " + id.hex());
}

void Channel::warning(const std::string& message) {
    send_event("warning", Json::object({{"message", message}}));
    note("warns: " + message);
}

void Channel::progress(const std::string& /*task*/, uint64_t done, uint64_t total, Unit /*unit*/) {
    const uint64_t percent = total == 0 ? 100 : done * 25 / total * 4;
    if (m_percent_reported.exchange(percent) != percent)
        send_event("progress", Json::object({{"done", done}, {"total", total}}));
}

void Channel::wait_for_hang_up() const {
    pollfd line{m_input.descriptor(), POLLRDHUP, 0};
    TEMP_FAILURE_RETRY(poll(&line, 1, -1));
}

}  // namespace fatwood
