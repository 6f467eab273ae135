#include "os/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "base/error.hpp"

namespace fatwood {
namespace {

std::atomic<int> received_signal = 0;
std::atomic<pid_t> forward_to = 0;

void on_signal(int number, siginfo_t* info, void* /*context*/) {
    if (const pid_t child = forward_to; child != 0) {
        // The terminal signals the whole foreground group, so the child has that one already.
        if (info->si_code != SI_KERNEL) kill(child, number);
    } else if (received_signal.exchange(number) != 0) {
        _exit(128 + number);
    }
}

void handle(std::initializer_list<int> numbers) {
    for (const int number : numbers) {
        struct sigaction action{};
        sigaction(number, nullptr, &action);
        if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
        action.sa_sigaction = on_signal;
        action.sa_flags = SA_SIGINFO;
        sigaction(number, &action, nullptr);
    }
}

}  // namespace

void catch_interrupts() {
    handle({SIGINT, SIGTERM, SIGHUP});
}

void throw_if_interrupted() {
    if (received_signal == 0) return;
    Error error("interrupted");
    error.exit_status = 128 + received_signal;
    throw error;
}

SignalForwarding::SignalForwarding(pid_t child) {
    forward_to = child;
    handle({SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2});
    if (const int early = received_signal.exchange(0); early != 0) kill(child, early);
}

SignalForwarding::~SignalForwarding() {
    forward_to = 0;
}

}  // namespace fatwood
