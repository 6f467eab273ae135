#include "source/watched_run.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/files.hpp"
#include "os/tracer.hpp"

namespace fatwood {
namespace {

// A ".." after a link does not undo it.
std::string normal_path(const fs::path& path) {
    std::error_code problem;
    std::string normal = contains(path.native(), "/..") ? fs::weakly_canonical(path, problem) : path.lexically_normal();
    if (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
    return normal;
}

Strings ignored_folders(const SourceContext& context, const fs::path& python) {
    Strings folders = split_words(
        "/proc/ /sys/ /dev/ /etc/ /bin/ /sbin/ /lib/ /lib64/ /usr/bin/ /usr/sbin/ /usr/lib/ /usr/lib64/ /usr/libexec/ "
        "/usr/share/");
    // A project may lie anywhere.
    std::erase_if(folders, [&](const auto& folder) { return context.manifest.path.native().starts_with(folder); });
    for (const fs::path& folder : {context.cache, python.parent_path().parent_path()}) {
        folders.push_back(normal_path(fs::absolute(folder)) + "/");
        folders.push_back(fs::weakly_canonical(folder) / "");
    }
    return folders;
}

bool was_written_between(const fs::path& path, fs::file_time_type start, fs::file_time_type end) {
    std::error_code absent;
    const fs::file_time_type time = fs::last_write_time(path, absent);
    return !absent && start <= time && time <= end && fs::is_regular_file(path, absent);
}

}  // namespace

Outcome run_watched(const SourceContext& context, Command command, const fs::path& python, Reads& reads) {
    static const RE2 k_bytecode(R"((.*)/__pycache__/([^/.]+)\.[^/]+\.pyc)");
    const TempDir scratch(context.cache / "traces-v1");
    const fs::path log = scratch.path() / "log";
    const std::string program = normal_path(command.arguments.at(0));
    command.arguments.insert(command.arguments.begin(), {own_executable(), k_trace_option, log});
    const fs::file_time_type start = fs::last_write_time(scratch.path());
    Outcome outcome = run(command);
    const fs::file_time_type end = fs::file_time_type::clock::now();
    if (!fs::exists(log)) {
        context.reporter.verbose("this system does not let fatwood see what a build reads, so it will run again");
        reads = {{{"/", k_unknown_state}}, {"/"}};
        return outcome;
    }

    reads = {};
    const Strings ignored = ignored_folders(context, python);
    const auto is_ignored = [&](const std::string& path) {
        return contains(path + "/", ".egg-info/") || contains(path + "/", "/__pycache__/") ||
               std::ranges::any_of(ignored,
                                   [&](const std::string& folder) { return (path + "/").starts_with(folder); });
    };
    std::map<std::string, FileUse> uses;
    for (const std::string& entry : split(read_file(log), '\0')) {
        if (entry.empty()) continue;
        std::string path = normal_path(entry.substr(1));
        auto use = static_cast<FileUse>(entry[0]);
        // Python reads a module's bytecode in place of its source.
        if (std::string folder, module; use != FileUse::made && RE2::FullMatch(path, k_bytecode, &folder, &module)) {
            path = fmt::format("{}/{}.py", folder, module);
            use = std::min(use, FileUse::opened);
        }
        if (!path.empty() && !is_ignored(path)) uses[path] = std::max(uses[path], use);
    }
    for (const auto& [path, use] : uses) {
        std::error_code absent;
        const bool is_lock_file = use == FileUse::opened_then_written && fs::is_empty(path, absent);
        if (use == FileUse::made || is_lock_file || path == program) continue;
        const bool is_overtaken = use == FileUse::opened && was_written_between(path, start, end);
        reads.states[path] = is_overtaken             ? k_unknown_state
                             : use == FileUse::listed ? state_of_listing(path)
                                                      : state_of(path);
        if (use >= FileUse::opened) reads.opened.insert(path);
    }
    return outcome;
}

}  // namespace fatwood
