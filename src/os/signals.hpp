#pragma once

#include <sys/types.h>

namespace fatwood {

// From now on SIGINT, SIGTERM and SIGHUP make `throw_if_interrupted` throw, so that temporary files are removed on the
// way out. A second signal ends the process at once.
void catch_interrupts();
// The Error's exit status is 128 plus the signal.
void throw_if_interrupted();

// While it lives, signals sent to this process go to `child` instead.
class SignalForwarding {
public:
    explicit SignalForwarding(pid_t child);
    SignalForwarding(const SignalForwarding&) = delete;
    ~SignalForwarding();
};

}  // namespace fatwood
