#pragma once

#include "wire/attachment.hpp"

// fatwood-node in a session that was running before the environment came.
namespace fatwood {

// Makes the environment in this node's store, unless it is there, and becomes its Python, which holds the lease.
[[noreturn]] void start_attached(Strings arguments);

// These commands take {"python": the session's interpreter, "variables": those that it gives its workers}.
// `fatwood-node attach` makes the environment ahead of the first task, and answers with a list of events.
int answer_attach();
// `fatwood-node attach-late` does so within a task, and fails as any program does.
int attach_late();
// `fatwood-node probe-session` also takes "probe", a ProbeRequest, and answers as `probe` does.
int answer_session_probe();

}  // namespace fatwood
