#pragma once

#include "wire/events.hpp"

// One of fatwood-node's commands, to be run inside a driver or an executor, and what comes back.
namespace fatwood {

struct NodeOrder {
    std::string command;  // fatwood-node's, which calls read_question (agent/question.hpp)
    Json request;
    Strings classes;  // for the JVM to load first

    // As the plugin reads it.
    std::string text() const { return fmt::format("{}\n{}\n{}", command, join(classes, " "), request.dump()); }
};

struct NodeAnswer {
    std::string executor;  // "driver", an executor's id, or "local" for the one inside a local-mode driver
    std::string host;
    std::string output;
    std::string silence;                  // why there is no output; empty where the command succeeded
    std::optional<Error> set_up_failure;  // the command then ran outside the environment

    bool is_driver() const { return executor == "driver"; }
    std::string name() const { return is_driver() ? "driver" : node_name(host, executor); }
};

}  // namespace fatwood
