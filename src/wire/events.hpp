#pragma once

#include "base/error.hpp"
#include "base/json.hpp"

// What a node tells the submitter of its set-up.
namespace fatwood {

// "host (executor 3)", "host (driver)"
std::string node_name(const std::string& host, const std::string& executor);

// The "ready" event.
struct Readiness {
    bool was_warm = true;  // nothing had to be placed
    Strings fetched_packages;
    uint64_t fetched_bytes = 0;
    double seconds = 0;

    // "fetched 3 layers (12 MB); ready in 0.4 s"
    std::string in_words() const;
};

// The "failed" event, and back.
Json failure_event(const Error& error);
Error failure_in(const Json& event);

}  // namespace fatwood
