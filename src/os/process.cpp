#include "os/process.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/files.hpp"
#include "os/signals.hpp"

namespace fatwood {
namespace {

using Clock = std::chrono::steady_clock;

struct Pipe {
    File reader, writer;
};

Pipe make_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_error("create", "a pipe");
    return {File(ends[0], "a pipe"), File(ends[1], "a pipe")};
}

// Everything that execve needs, made before the fork, after which a threaded process may not allocate.
class Image {
public:
    Image(const Strings& arguments, const StringMap& variables) : m_arguments(arguments) {
        const std::string& name = arguments.at(0);
        const auto found =
            contains(name, "/") ? name : find_program(name, value_or(variables, "PATH", "/usr/bin:/bin"));
        if (!found) throw Error("cannot run '{}': it is not on the PATH", name).with_code("command-not-found");
        m_program = *found;
        // Python finds its prefix from argv[0].
        m_arguments[0] = m_program;
        for (const auto& [key, value] : variables) m_variables.push_back(key + "=" + value);
        for (std::string& argument : m_arguments) m_argv.push_back(argument.data());
        for (std::string& entry : m_variables) m_envp.push_back(entry.data());
        m_argv.push_back(nullptr);
        m_envp.push_back(nullptr);
    }

    void exec() const { execve(m_program.c_str(), m_argv.data(), m_envp.data()); }
    const std::string& program() const { return m_program; }

private:
    std::string m_program;
    Strings m_arguments, m_variables;
    std::vector<char*> m_argv, m_envp;
};

int wait_for(pid_t child) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// Leads a process group, and kills it when the thread that made it dies. SIGKILL leaves us no chance to do that.
class GroupKeeper {
public:
    GroupKeeper() {
        const pid_t parent = getpid();
        m_id = fork();
        if (m_id < 0) throw system_error("start", "a process");
        if (m_id > 0) {
            setpgid(m_id, m_id);
            return;
        }
        setpgid(0, 0);
        sigset_t signals;
        sigfillset(&signals);
        sigprocmask(SIG_SETMASK, &signals, nullptr);
        prctl(PR_SET_PDEATHSIG, SIGUSR2);
        if (close_range(0, ~0U, 0) != 0) {
            for (int descriptor = 0; descriptor < 1024; ++descriptor) close(descriptor);
        }
        while (getppid() == parent) sigwaitinfo(&signals, nullptr);
        kill(0, SIGKILL);
        _exit(1);
    }
    GroupKeeper(const GroupKeeper&) = delete;
    ~GroupKeeper() {
        kill(m_id, SIGKILL);
        wait_for(m_id);
    }

    pid_t group() const { return m_id; }

private:
    pid_t m_id;
};

// `streams` become the child's 0, 1 and 2, where they are not -1. With `group` 0 it stays in ours.
pid_t spawn(const Command& command, const std::array<int, 3>& streams, pid_t group) {
    const Image image(command.arguments, command.variables ? *command.variables : current_variables());
    Pipe failure = make_pipe();
    const pid_t child = fork();
    if (child < 0) throw system_error("start", image.program());
    if (child == 0) {
        if (group != 0) setpgid(0, group);
        if (group == 0) prctl(PR_SET_PDEATHSIG, SIGTERM);
        signal(SIGPIPE, SIG_DFL);
        for (int target = 0; target < 3; ++target) {
            if (streams[target] >= 0) dup2(streams[target], target);
        }
        if (command.folder.empty() || chdir(command.folder.c_str()) == 0) image.exec();
        const int number = errno;
        _exit(write(failure.writer.descriptor(), &number, sizeof number) > 0 ? 127 : 126);
    }
    failure.writer = File();
    int number = 0;
    if (failure.reader.read_some({reinterpret_cast<char*>(&number), sizeof number}) == 0) return child;
    wait_for(child);
    throw system_error("run", image.program(), number);
}

bool has_ended(pid_t child) {
    siginfo_t info{};
    return waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

// Under `adopt_orphans` they are this thread's children, while other threads wait for helpers of their own.
void reap_orphans(pid_t child) {
    for (siginfo_t info{}; waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WNOTHREAD) == 0 &&
                           info.si_pid != 0 && info.si_pid != child;
         info = {}) {
        wait_for(info.si_pid);
    }
}

// A daemon that a helper left would die of SIGPIPE at the next line that it prints.
void keep_draining(const File& reader, pid_t group) {
    pollfd polled{reader.descriptor(), POLLIN, 0};
    if (poll(&polled, 1, 0) > 0 && (polled.revents & POLLHUP) != 0) return;
    const File nowhere = File::open("/dev/null", O_WRONLY);
    const Command drain{
        .arguments = {"/bin/sh", "-c", "exec 3<&0; cat <&3 &"}, .variables = StringMap(), .folder = "/"};
    wait_for(spawn(drain, {reader.descriptor(), nowhere.descriptor(), nowhere.descriptor()}, group));
}

// Delivers output until the child ends. A daemon that it left may hold the pipes for ever, so their closing is not
// waited for. `supervise` is called at least every 50 ms.
void pump(pid_t child, const std::array<Pipe, 2>& pipes, const std::function<void(Stream, std::string_view)>& deliver,
          const std::function<void()>& supervise) {
    constexpr int k_reads_after_the_end = 32;  // more than a full pipe holds
    std::array<pollfd, 2> polled{
        {{pipes[0].reader.descriptor(), POLLIN, 0}, {pipes[1].reader.descriptor(), POLLIN, 0}}};
    std::array<char, 1 << 16> buffer;
    for (int late_reads = 0, pause = 1; late_reads < k_reads_after_the_end;) {
        const bool ended = has_ended(child);
        const bool closed = polled[0].fd < 0 && polled[1].fd < 0;
        if (closed) pause = std::min(pause + 1, 50);
        const int ready = poll(polled.data(), polled.size(), ended ? 0 : closed ? pause - 1 : 50);
        if (ended && ready == 0) return;
        for (size_t i = 0; ready > 0 && i < polled.size(); ++i) {
            if (polled[i].revents == 0) continue;
            const size_t count = pipes[i].reader.read_some(buffer);
            if (count == 0) polled[i].fd = -1;
            if (count > 0) deliver(i == 0 ? Stream::output : Stream::errors, {buffer.data(), count});
        }
        if (ended) ++late_reads;
        if (!ended) supervise();
    }
}

}  // namespace

StringMap current_variables() {
    StringMap variables;
    for (char** entry = environ; *entry != nullptr; ++entry) variables.insert(split_once(*entry, '='));
    return variables;
}

std::string variable(const char* name) {
    const char* value = getenv(name);
    return value == nullptr ? "" : value;
}

std::optional<fs::path> find_program(const std::string& name, const std::string& search_path) {
    for (const std::string& folder : split(search_path, ':')) {
        const fs::path path = fs::path(folder.empty() ? "." : folder) / name;
        std::error_code ignored;
        if (access(path.c_str(), X_OK) == 0 && !fs::is_directory(path, ignored)) return path;
    }
    return std::nullopt;
}

fs::path own_executable() {
    return fs::read_symlink("/proc/self/exe");
}

std::string host_name() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

Outcome run(const Command& command) {
    throw_if_interrupted();
    const GroupKeeper keeper;
    // A file in memory spares us feeding a pipe while draining two others.
    const File input = memory_file("a child's input", command.input);
    std::array<Pipe, 2> pipes{make_pipe(), make_pipe()};
    const pid_t child = spawn(command, {input.descriptor(), pipes[0].writer.descriptor(), pipes[1].writer.descriptor()},
                              keeper.group());
    for (Pipe& pipe : pipes) pipe.writer = File();

    Outcome outcome;
    const auto keep = [&](Stream stream, std::string_view data) {
        (stream == Stream::output ? outcome.output : outcome.errors).append(data);
    };
    const auto start = Clock::now();
    const auto kill_all = [&] {
        kill(-keeper.group(), SIGKILL);
        kill(child, SIGKILL);
    };
    try {
        pump(child, pipes, command.on_output ? command.on_output : keep, [&] {
            throw_if_interrupted();
            outcome.timed_out = command.timeout && Clock::now() - start > *command.timeout;
            if (outcome.timed_out) kill_all();
        });
    } catch (...) {
        kill_all();
        wait_for(child);
        throw;
    }
    outcome.status = wait_for(child);
    // What a failed helper left running would get in the way of the next attempt.
    if (!outcome.ok()) kill(-keeper.group(), SIGKILL);
    for (const Pipe& pipe : pipes) {
        if (outcome.ok()) keep_draining(pipe.reader, keeper.group());
    }
    return outcome;
}

std::string run_checked(const Command& command, std::string_view purpose) {
    Outcome outcome = run(command);
    if (outcome.ok()) return std::move(outcome.output);
    const std::string program = fs::path(command.arguments[0]).filename();
    throw Error("cannot {}: {} {}", purpose, program,
                outcome.timed_out ? "took too long" : fmt::format("ended with status {}", outcome.status))
        .with_detail(without_credentials(last_lines(outcome.errors.empty() ? outcome.output : outcome.errors, 20)));
}

int run_attached(const Command& command, std::initializer_list<Stream> captured) {
    throw_if_interrupted();
    std::array<Pipe, 2> pipes;
    for (const Stream stream : captured) pipes[stream == Stream::output ? 0 : 1] = make_pipe();
    const pid_t child = spawn(command, {-1, pipes[0].writer.descriptor(), pipes[1].writer.descriptor()}, 0);
    for (Pipe& pipe : pipes) pipe.writer = File();
    const SignalForwarding forwarding(child);
    pump(child, pipes, command.on_output, [&] { reap_orphans(child); });
    return wait_for(child);
}

void exec(const Strings& arguments, const StringMap& variables) {
    const Image image(arguments, variables);
    signal(SIGPIPE, SIG_DFL);
    image.exec();
    throw system_error("run", image.program());
}

File memory_file(const std::string& name, std::string_view content) {
    File file(memfd_create("fatwood", MFD_CLOEXEC), name);
    file.write_at(content, 0);
    return file;
}

fs::path path_of(const File& file) {
    return fmt::format("/proc/{}/fd/{}", getpid(), file.descriptor());
}

}  // namespace fatwood
