#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

// fatwood-node as the `bin/python` and `bin/run` of an unpacked `export archive`.
#include "wire/names.hpp"

namespace fatwood {

bool is_in_archive();

// For a process that has nothing open but its leases and what it was started with.
void keep_descriptors_across_exec();

// Makes the environment in this node's store, unless it is there, and becomes its Python or the command that follows.
// That process holds the lease. Nothing is written to the archive's folder or to standard output, and nothing is read
// from standard input: Spark talks to its Python daemon on those.
[[noreturn]] void start_from_archive(Strings arguments);

}  // namespace fatwood
