#include "agent/probe/site.hpp"

#include <glob.h>
#include <unistd.h>

#include "base/files.hpp"
#include "machine/system.hpp"

namespace fatwood {
namespace {

constexpr size_t k_output_kept = size_t{1} << 20;
constexpr size_t k_most_leads = 6;
constexpr std::chrono::seconds k_login_time{20};

// Newer versions come first.
Strings matching_paths(const std::string& pattern) {
    glob_t found{};
    Strings paths;
    if (glob(pattern.c_str(), 0, nullptr, &found) == 0) paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    std::ranges::stable_sort(paths, [](const auto& a, const auto& b) { return compare_versions(a, b) > 0; });
    return paths;
}

bool is_file(const fs::path& path) {
    std::error_code unreachable;
    return fs::is_regular_file(path, unreachable);
}

std::string line_of(const fs::path& file, int64_t number) {
    if (!is_file(file) || access(file.c_str(), R_OK) != 0) return "";
    const Strings lines = split_lines(read_file(file));
    return number >= 1 && number <= std::ssize(lines) ? std::string(trim(lines[static_cast<size_t>(number - 1)])) : "";
}

// A toolkit's stub satisfies a linker, and would hide the real driver.
bool is_stub(const fs::path& path) {
    return path.parent_path().filename() == "stubs";
}

void add(std::vector<Lead>& leads, Lead lead) {
    std::error_code unreachable;
    const bool is_known = std::ranges::any_of(
        leads, [&](const Lead& known) { return fs::equivalent(known.path, lead.path, unreachable); });
    if (!is_known && leads.size() < k_most_leads) leads.push_back(std::move(lead));
}

void put_usable_first(std::vector<Lead>& leads) {
    std::ranges::stable_partition(leads, [](const Lead& lead) { return lead.obstacle.empty(); });
}

}  // namespace

Outcome Site::run(const Strings& arguments, const StringMap& changes) const {
    std::array<std::string, 2> kept;
    Command command{.arguments = arguments, .variables = changes, .timeout = std::chrono::seconds(m_request.seconds)};
    command.variables->insert(m_variables.begin(), m_variables.end());
    command.on_output = [&](Stream stream, std::string_view data) {
        std::string& text = kept.at(stream == Stream::output ? 0 : 1);
        text += data;
        if (text.size() > 2 * k_output_kept) text.erase(0, text.size() - k_output_kept);
    };
    try {
        const Outcome outcome = fatwood::run(command);
        return {outcome.status, outcome.timed_out, kept[0], kept[1]};
    } catch (const Error& error) {
        return {.status = 127, .errors = error.what()};
    }
}

const std::vector<PathChange>& Site::login_changes() {
    if (m_login_changes) return *m_login_changes;
    m_login_changes.emplace();
    const auto bash = find_program("bash", "/bin:/usr/bin:/usr/local/bin");
    if (!bash) return *m_login_changes;
    StringMap variables = m_variables;
    variables["HOME"] = m_home;
    // Most start-up files return at once unless the shell is interactive.
    const Outcome outcome =
        fatwood::run({.arguments = {*bash, "--norc", "--noprofile", "-i", "-c", m_request.shell_script},
                      .variables = variables,
                      .timeout = k_login_time});
    const Strings fields = split(outcome.output, '\0');
    for (size_t i = 0; i + 4 < fields.size(); i += 4) {
        m_login_changes->push_back(
            {fields[i], split(fields[i + 1], ':'), fields[i + 2], parse_integer(fields[i + 3]).value_or(0)});
    }
    return *m_login_changes;
}

std::vector<Lead> Site::look_for(const std::string& name, const std::string& variable, const Strings& patterns) {
    std::vector<Lead> leads;
    std::vector<PathChange> changes = login_changes();
    std::erase_if(changes, [&](const PathChange& change) { return change.variable != variable; });
    const Strings own_folders = split(value_or(m_variables, variable), ':');
    // A later file may reset the path, but what an earlier one added is a lead all the same.
    for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
        for (const std::string& folder : change->folders) {
            const fs::path path = fs::path(folder) / name;
            if (!path.is_absolute() || contains(own_folders, folder) || !is_file(path) || is_stub(path)) continue;
            const auto first =
                std::ranges::find_if(changes, [&](const PathChange& made) { return contains(made.folders, folder); });
            add(leads, {path, "", first->file, first->line, line_of(first->file, first->line)});
        }
    }
    for (const std::string& pattern : patterns) {
        const std::string full = pattern.starts_with("~/") ? (m_home / pattern.substr(2)).native() : pattern;
        for (const fs::path folder : matching_paths(full)) {
            if (is_file(folder / name) && !is_stub(folder / name)) add(leads, {folder / name});
        }
    }
    return leads;
}

std::vector<Lead> Site::look_for_command(const std::string& name) {
    std::vector<Lead> leads = look_for(name, "PATH", m_request.command_folders);
    for (const fs::path folder : split(value_or(m_variables, "PATH"), ':')) {
        if (is_file(folder / name)) add(leads, {folder / name});
    }
    for (Lead& lead : leads) {
        if (access(lead.path.c_str(), X_OK) != 0) lead.obstacle = "not executable";
    }
    put_usable_first(leads);
    return leads;
}

std::vector<Lead> Site::look_for_library(const std::string& name) {
    std::vector<Lead> leads = look_for(name, "LD_LIBRARY_PATH", m_request.library_folders);
    const std::string stem = name.substr(0, name.find(".so")) + ".so";
    for (const fs::path& folder : library_folders(value_or(m_variables, "LD_LIBRARY_PATH"))) {
        // In a folder that ld.so.conf names, the loader finds only what ldconfig has seen.
        if (is_file(folder / name)) add(leads, {folder / name});
        for (const std::string& path : matching_paths((folder / stem).native() + ".*"))
            add(leads, {path, "another version"});
    }
    for (Lead& lead : leads) {
        const fs::path path = lead.path;
        if (!lead.obstacle.empty() || find_library({path.parent_path()}, path.filename())) continue;
        lead.obstacle = access(path.c_str(), R_OK) != 0 ? "not readable" : "not a library for this CPU";
    }
    put_usable_first(leads);
    return leads;
}

}  // namespace fatwood
