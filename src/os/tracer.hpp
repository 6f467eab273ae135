#pragma once

#include "base/text.hpp"

// A build may read any file through any program, so the kernel is asked which. `fatwood --trace-into LOG PROGRAM...`
// is that tracer: a process of its own, since it has to wait for any child.
namespace fatwood {

inline constexpr const char* k_trace_option = "--trace-into";

// Of several uses of one path, the later in this list counts.
enum class FileUse : char { looked_at = 'a', listed, opened, opened_then_written, made };

// Runs the program and returns its status. LOG gets, for each path that it or a descendant used, the FileUse, the path
// and a NUL. Where the system allows no tracing, the program runs all the same and there is no LOG.
int run_tracer(const std::string& log, const Strings& program);

}  // namespace fatwood
