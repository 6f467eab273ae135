#include "os/tracer.hpp"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>

#include "base/files.hpp"
#include "os/process.hpp"

namespace fatwood {
namespace {

constexpr int k_cannot_run = 127;

FileUse use_by_flags(uint64_t flags) {
    if ((flags & (O_DIRECTORY | O_PATH)) != 0) return FileUse::looked_at;
    const bool is_new = (flags & O_TRUNC) != 0 || (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL);
    if (is_new || (flags & O_ACCMODE) == O_WRONLY) return FileUse::made;
    return (flags & O_ACCMODE) == O_RDWR ? FileUse::opened_then_written : FileUse::opened;
}

class Uses {
public:
    // For a thread that has stopped at a system call. False where the kernel is too old to say which.
    bool note_call(pid_t thread) {
        __ptrace_syscall_info call{};
        if (ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof call, &call) < 0) return errno == ESRCH;
        m_thread = thread;
        if (call.op == PTRACE_SYSCALL_INFO_ENTRY) note_arguments(call.entry.nr, call.entry.args);
        return true;
    }

    std::string log() const {
        std::string text;
        for (const auto& [path, use] : m_uses) text += static_cast<char>(use) + path + '\0';
        return text;
    }

private:
    void note_arguments(uint64_t number, std::span<const uint64_t, 6> arguments) {
        const auto plain = [&](size_t i) { return path_at(AT_FDCWD, text_at(arguments[i])); };
        const auto relative = [&](size_t i) {
            return path_at(static_cast<int>(arguments[i]), text_at(arguments[i + 1]));
        };
        switch (number) {
            case SYS_openat:
                return note(relative(0), use_by_flags(arguments[2]));
            case SYS_openat2:
                return note(relative(0), use_by_flags(word_at(arguments[2])));
            case SYS_newfstatat:
            case SYS_statx:
            case SYS_faccessat:
            case SYS_faccessat2:
                return note(relative(0), FileUse::looked_at);
            case SYS_getdents64:
                return note(path_of(static_cast<int>(arguments[0])), FileUse::listed);
            case SYS_execve:
                return note(plain(0), FileUse::opened);
            case SYS_linkat:
                return note(relative(0), FileUse::opened);
            case SYS_renameat:
            case SYS_renameat2:
                return note(relative(2), FileUse::made);
#ifdef SYS_open  // newer CPUs have only the calls above
            case SYS_open:
                return note(plain(0), use_by_flags(arguments[1]));
            case SYS_stat:
            case SYS_lstat:
            case SYS_access:
                return note(plain(0), FileUse::looked_at);
            case SYS_link:
                return note(plain(0), FileUse::opened);
            case SYS_rename:
                return note(plain(1), FileUse::made);
#endif
            default:
                return;
        }
    }

    void note(const std::string& path, FileUse use) {
        if (!path.starts_with('/')) return;
        FileUse& known = m_uses.try_emplace(path, use).first->second;
        const bool was_read = known == FileUse::opened || known == FileUse::opened_then_written;
        known = was_read && use == FileUse::made ? FileUse::opened_then_written : std::max(known, use);
    }

    uint64_t word_at(uint64_t address) const {
        errno = 0;
        const auto word = static_cast<uint64_t>(ptrace(PTRACE_PEEKDATA, m_thread, address, nullptr));
        return errno == 0 ? word : 0;
    }

    // By aligned words, which never reach into a page that is not there.
    std::string text_at(uint64_t address) const {
        std::string text;
        for (size_t skipped = address % sizeof(uint64_t); text.size() < PATH_MAX; skipped = 0) {
            const uint64_t word = word_at(address + text.size() - skipped);
            const std::string_view bytes =
                std::string_view(reinterpret_cast<const char*>(&word), sizeof word).substr(skipped);
            text += bytes.substr(0, bytes.find('\0'));
            if (bytes.find('\0') != bytes.npos) break;
        }
        return text;
    }

    std::string path_of(int descriptor) const {
        std::error_code closed;
        return fs::read_symlink(descriptor == AT_FDCWD ? fmt::format("/proc/{}/cwd", m_thread)
                                                       : fmt::format("/proc/{}/fd/{}", m_thread, descriptor),
                                closed);
    }

    std::string path_at(int folder, const std::string& name) const {
        if (name.empty() || name.starts_with('/')) return name;
        const std::string base = path_of(folder);
        return base.empty() ? "" : (fs::path(base) / name).native();
    }

    std::map<std::string, FileUse> m_uses;
    pid_t m_thread = 0;
};

pid_t start_stopped(const Strings& program) {
    const pid_t child = fork();
    if (child < 0) throw system_error("start", program.at(0));
    if (child == 0) {
        raise(SIGSTOP);
        try {
            exec(program, current_variables());
        } catch (const Error& error) {
            fmt::print(stderr, "{}\n", error.what());
        }
        _exit(k_cannot_run);
    }
    waitpid(child, nullptr, WUNTRACED);
    return child;
}

}  // namespace

int run_tracer(const std::string& log, const Strings& program) {
    constexpr int k_at_a_call = SIGTRAP | 0x80;
    constexpr uintptr_t k_options =
        PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
    const pid_t child = start_stopped(program);
    bool is_whole = ptrace(PTRACE_SEIZE, child, nullptr, k_options) == 0;
    kill(child, SIGCONT);

    Uses uses;
    while (true) {
        int status = 0;
        const pid_t thread = waitpid(-1, &status, __WALL);
        if (thread < 0 && errno != EINTR) throw system_error("wait for", program[0]);
        if (thread == child && !WIFSTOPPED(status)) {
            if (is_whole) write_file(log, uses.log());
            return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
        if (thread < 0 || !WIFSTOPPED(status)) continue;
        const bool is_call = WSTOPSIG(status) == k_at_a_call;
        if (is_call && !uses.note_call(thread)) is_whole = false;
        const bool is_signal = !is_call && status >> 16 == 0;
        ptrace(PTRACE_SYSCALL, thread, nullptr, static_cast<uintptr_t>(is_signal ? WSTOPSIG(status) : 0));
    }
}

}  // namespace fatwood
