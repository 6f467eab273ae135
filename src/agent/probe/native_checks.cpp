#include <unistd.h>

#include <cstring>

#include "agent/probe/checks.hpp"
#include "base/files.hpp"
#include "binary/elf.hpp"
#include "machine/system.hpp"

namespace fatwood {
namespace {

constexpr size_t k_lines_of_output = 30;
constexpr const char* k_idle_program = "/bin/true";

// The library in "libfoo.so.1: cannot open shared object file", or in a trace's "libfoo.so.1 => not found".
std::string library_lacking(std::string_view output) {
    for (const std::string_view sign : {": cannot open shared object file", " => not found"}) {
        const size_t end = output.rfind(sign);
        if (end == std::string_view::npos) continue;
        const size_t start = output.find_last_of(" \t\n'\"(", end - 1) + 1;
        return std::string(output.substr(start, end - start));
    }
    return "";
}

std::string with_real_path(const fs::path& path) {
    std::error_code dangling;
    const fs::path real = fs::canonical(path, dangling);
    return dangling || real == path ? path.native() : fmt::format("{} -> {}", path, real);
}

void refuse(Check& check, std::string code, std::string reason) {
    check.state = CheckState::broken;
    check.code = std::move(code);
    check.output = std::move(reason);
}

void inspect_script(const Site& site, std::string_view bytes, Check& check) {
    const std::string_view line = bytes.substr(2, std::min<size_t>(bytes.find('\n'), 256) - 2);
    if (line.ends_with('\r')) return refuse(check, "script-line-endings", "its first line ends in CRLF");
    const Strings words = split_words(line);
    if (words.empty()) return;
    const bool is_looked_up = words[0].ends_with("/env") && words.size() > 1 && !words[1].starts_with('-');
    const bool is_there = is_looked_up ? find_program(words[1], value_or(site.variables(), "PATH")).has_value()
                                       : access(words[0].c_str(), X_OK) == 0;
    if (!is_there) refuse(check, "command-not-found", fmt::format("its interpreter is missing: #!{}", line));
}

void inspect_program(Site& site, const fs::path& path, const ElfFile& program, Check& check) {
    if (program.machine != own_arch()) {
        return refuse(check, "wrong-architecture",
                      fmt::format("it is built for {}, and this node is {}", program.machine, own_arch()));
    }
    if (program.interpreter.empty()) return;
    if (access(program.interpreter.c_str(), X_OK) != 0)
        return refuse(check, "library-missing", "its loader is missing: " + program.interpreter);
    // Only glibc's loader stops at the list, and even it would run a program that changes its user.
    const bool keeps_user =
        (fs::status(path).permissions() & (fs::perms::set_uid | fs::perms::set_gid)) == fs::perms::none;
    if (!contains(program.interpreter, "ld-linux") || !keeps_user) return;
    Outcome trace = site.run({program.interpreter, fs::canonical(path)}, {{"LD_TRACE_LOADED_OBJECTS", "1"}});
    for (const std::string& line : split_lines(trace.output)) {
        if (contains(line, "not found")) trace.errors += std::string(trim(line)) + "\n";
    }
    if (contains(trace.errors, "not found")) record_failure(site, trace, check);
}

// LD_PRELOAD cannot hold a space or a colon, so a path is split into a folder and a name.
StringMap preloading(const Site& site, const fs::path& library) {
    StringMap changes{{"LD_PRELOAD", library.filename()}, {"LD_BIND_NOW", "1"}};
    const std::string searched = value_or(site.variables(), "LD_LIBRARY_PATH");
    if (library.has_parent_path())
        changes["LD_LIBRARY_PATH"] = library.parent_path().native() + (searched.empty() ? "" : ":" + searched);
    return changes;
}

// Empty where the loader does not find it.
std::string locate_library(const Site& site, const fs::path& library) {
    StringMap changes = preloading(site, library);
    changes["LD_TRACE_LOADED_OBJECTS"] = "1";
    const std::string start = library.filename().native() + " => /";
    for (const std::string& line : split_lines(site.run({k_idle_program}, changes).output)) {
        if (trim(line).starts_with(start))
            return line.substr(line.find(" => ") + 4, line.rfind(" (") - line.find(" => ") - 4);
    }
    return "";
}

}  // namespace

void record_failure(Site& site, const Outcome& outcome, Check& check) {
    check.state = outcome.timed_out      ? CheckState::hung
                  : outcome.status > 128 ? CheckState::crashed
                                         : CheckState::broken;
    check.output = last_lines(trim(outcome.errors), k_lines_of_output);
    const auto conclude = [&](const std::string& line) { check.output += (check.output.empty() ? "" : "\n") + line; };
    if (check.state == CheckState::hung) conclude(fmt::format("stopped after {} s", site.request().seconds));
    if (check.state == CheckState::crashed)
        conclude(fmt::format("ended by signal {} ({})", outcome.status - 128, strsignal(outcome.status - 128)));
    if (check.output.empty()) conclude(fmt::format("ended with status {}", outcome.status));
    if (check.state != CheckState::broken) return;
    check.lacks = library_lacking(last_lines(check.output, 3));
    if (!check.lacks.empty()) check.elsewhere = site.look_for_library(fs::path(check.lacks).filename());
}

Check check_command(Site& site, const std::string& name) {
    Check check{.kind = CheckKind::command, .name = name};
    const fs::path typed = name;
    const auto path = typed.has_parent_path() ? find_program(typed.filename(), typed.parent_path())
                                              : find_program(name, value_or(site.variables(), "PATH"));
    if (!path) {
        check.state = CheckState::missing;
        check.elsewhere = site.look_for_command(typed.filename());
        return check;
    }
    check.origin = with_real_path(*path);
    if (access(path->c_str(), R_OK) != 0) return check;
    try {
        const MappedFile file(*path);
        if (file.bytes().starts_with("#!")) inspect_script(site, file.bytes(), check);
        if (is_elf(file.bytes())) inspect_program(site, *path, parse_elf(file.bytes()), check);
    } catch (const Error& error) {
        refuse(check, "file-damaged", error.what());
    }
    return check;
}

Check check_library(Site& site, const std::string& name) {
    Check check{.kind = CheckKind::library, .name = name};
    fs::path library = name;
    std::string found = locate_library(site, library);
    // The environment's own programs and modules look in its lib folder, which is on no search path.
    const std::string prefix = value_or(site.variables(), "FATWOOD_PREFIX");
    if (found.empty() && !prefix.empty() && !library.has_parent_path()) {
        library = fs::path(prefix) / "lib" / name;
        found = locate_library(site, library);
    }
    const Outcome load = site.run({k_idle_program}, preloading(site, library));
    // The loader only warns of a library that it cannot preload.
    if (contains(load.errors, "cannot be preloaded")) {
        check.state = CheckState::missing;
        check.elsewhere = site.look_for_library(library.filename());
        return check;
    }
    if (!found.empty()) check.origin = with_real_path(found);
    if (!load.ok()) record_failure(site, load, check);
    check.output = replace_all(check.output, fmt::format("{}: ", k_idle_program), "");
    return check;
}

}  // namespace fatwood
