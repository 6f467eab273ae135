#include "wire/events.hpp"

namespace fatwood {

std::string node_name(const std::string& host, const std::string& executor) {
    if (executor.empty()) return host;
    return fmt::format("{} ({}{})", host, executor == "driver" ? "" : "executor ", executor);
}

std::string Readiness::in_words() const {
    const std::string work =
        was_warm ? "had the environment already"
        : fetched_packages.empty()
            ? "assembled the environment from its store"
            : fmt::format("fetched {} ({})", counted(fetched_packages.size(), "layer"), human_bytes(fetched_bytes));
    return fmt::format("{}; ready in {:.1f} s", work, seconds);
}

Json failure_event(const Error& error) {
    return Json::object({{"message", error.what()},
                         {"location", error.location},
                         {"details", error.details},
                         {"hint", error.hint},
                         {"code", error.code}});
}

Error failure_in(const Json& event) {
    Error error("{}", event["message"].text());
    error.details = event["details"].strings();
    return error.at(event["location"].text()).with_hint(event["hint"].text()).with_code(event["code"].text());
}

}  // namespace fatwood
