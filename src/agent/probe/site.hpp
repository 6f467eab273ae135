#pragma once

#include "os/process.hpp"
#include "wire/probe.hpp"

namespace fatwood {

// One start-up file's change to a search path.
struct PathChange {
    std::string variable;
    Strings folders;  // the whole new value
    std::string file;
    int64_t line = 0;
};

// A node as a task sees it, and the places that a task does not see.
class Site {
public:
    Site(const ProbeRequest& request, StringMap variables, fs::path home)
        : m_request(request), m_variables(std::move(variables)), m_home(std::move(home)) {}

    const ProbeRequest& request() const { return m_request; }
    const StringMap& variables() const { return m_variables; }

    // Runs with a task's variables and `changes`, for at most a check's time, and keeps only the end of its output.
    // A program that cannot be started has the status 127.
    Outcome run(const Strings& arguments, const StringMap& changes = {}) const;

    // The likeliest first: on a login shell's search path, in a toolkit's usual folder, then copies that are unusable.
    std::vector<Lead> look_for_command(const std::string& name);
    std::vector<Lead> look_for_library(const std::string& name);

private:
    std::vector<Lead> look_for(const std::string& name, const std::string& variable, const Strings& patterns);
    // Runs the user's start-up files, so only once something is missing.
    const std::vector<PathChange>& login_changes();

    const ProbeRequest& m_request;
    StringMap m_variables;
    fs::path m_home;
    std::optional<std::vector<PathChange>> m_login_changes;
};

}  // namespace fatwood
