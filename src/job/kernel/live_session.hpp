#pragma once

#include "job/kernel/kernel.hpp"
#include "wire/environment.hpp"
#include "wire/order.hpp"

namespace fatwood {

// The NodeAnswer::silence of an executor that has no core free.
inline constexpr const char* k_busy = "it took no task: it is busy, or still starting";
// That of one which could not be set up earlier.
inline constexpr const char* k_dropped = "it gets no tasks, as its set-up failed";

// How a session starts its Python workers.
struct Workers {
    std::string python;
    StringMap variables;
    std::string secrets_address;  // where executors ask for the secrets; empty where there are none

    Json to_json() const { return Json::object({{"python", python}, {"variables", variables}}); }
};

// The kernel's running Spark session.
class LiveSession {
public:
    LiveSession(Workspace& workspace, const Kernel& kernel);

    std::string setting(const std::string& key) const { return value_or(m_settings, key); }
    bool is_local() const;
    Workers workers() const;
    // What fatwood started it with, and what its new tasks get now. Nothing for plain Spark.
    std::optional<Environment> first_environment() const;
    std::optional<Environment> environment() const;

    // Has Spark bring the files, by their names there, to every executor, later ones included. A name is sent once.
    void ship(const std::map<std::string, fs::path>& files);
    NodeAnswer ask_driver(const NodeOrder& order);
    // By id. `patience` is for executors that have no core free.
    std::vector<NodeAnswer> ask_executors(const NodeOrder& order, const std::string& secrets_address,
                                          std::chrono::seconds patience);
    // Has the driver hand out the secrets, and hear of executors that cannot be set up. Returns its address for that.
    std::string open_attachment(const StringMap& secrets);
    // New tasks get these workers. `attachment` is empty in local mode, where no executor comes late.
    void switch_workers(const Workers& workers, const Environment& environment, const std::string& attachment);

private:
    std::string hand_over(const std::string& name, const fs::path& file) const;
    Json arguments_for(const NodeOrder& order);

    const Kernel& m_kernel;
    fs::path m_jar;
    StringMap m_settings;
    std::set<std::string> m_shipped;
};

}  // namespace fatwood
