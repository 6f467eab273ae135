#pragma once

#include "node/store.hpp"
#include "wire/environment.hpp"

// fatwood-node in a session that was running before the environment came. Spark's addFile puts three things in each
// executor's folder: a copy of this program as "fatwood-attached-HASH", that name with ".json", and the layers.
namespace fatwood {

inline constexpr std::string_view k_attached_prefix = "fatwood-attached-";

// The content of the ".json".
Json describe_attachment(const Environment& environment, const StoreSettings& store);

// The secrets as lines of "NAME=text", all ASCII. The executor's JVM fetches them from the driver, and passes them to
// the launcher as variables, and to the commands below as facts.
std::string encode_secrets(const StringMap& secrets);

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
