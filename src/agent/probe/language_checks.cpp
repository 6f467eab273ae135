#include "agent/probe/checks.hpp"

namespace fatwood {
namespace {

// The script's answer is its last line: a sitecustomize may print first. Null where it gave none.
Json answer_in(const Outcome& outcome) {
    const std::string line = outcome.output.substr(outcome.output.rfind('\n') + 1);
    return outcome.ok() && line.starts_with("{\"state\"") ? Json::parse(line, "Python's answer") : Json();
}

Outcome run_script(const Site& site, const std::string& python, const Strings& arguments) {
    Strings command{python, "-c", site.request().python_script};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return site.run(command, {{"PYTHONDONTWRITEBYTECODE", "1"}});
}

// Our own frames are no evidence.
std::string without_our_frames(std::string_view traceback) {
    Strings kept;
    bool is_ours = false;
    for (const std::string& line : split_lines(traceback)) {
        if (!line.starts_with("    ")) is_ours = line.starts_with("  File \"<") || contains(line, "importlib/__init__");
        if (!is_ours) kept.push_back(line);
    }
    return join(kept, "\n");
}

void record_answer(Site& site, Outcome outcome, Check& check) {
    const Json answer = answer_in(outcome);
    check.version = answer["version"].text();
    check.origin = answer["origin"].text();
    check.hidden_copies = answer["hidden_copies"].strings();
    if (answer["state"].text() == "ok") return;
    outcome.errors = without_our_frames(outcome.errors);
    record_failure(site, outcome, check);
    if (answer["state"].text() == "missing") check.state = CheckState::missing;
}

// A package is often installed, but for another Python than Spark's.
std::vector<Lead> pythons_that_have(Site& site, const std::string& module) {
    std::vector<Lead> pythons = site.look_for_command("python3");
    const std::string ignored_choice = value_or(site.variables(), "PYSPARK_PYTHON");
    if (ignored_choice.starts_with('/')) pythons.insert(pythons.begin(), {ignored_choice});
    std::erase_if(pythons, [&](const Lead& python) {
        return answer_in(run_script(site, python.path, {"find", module}))["state"].text() != "ok";
    });
    return pythons;
}

}  // namespace

Check check_python(Site& site, const std::string& python) {
    Check check = check_command(site, python);
    check.kind = CheckKind::python;
    if (check.state == CheckState::missing && check.elsewhere.empty())
        check.elsewhere = site.look_for_command("python3");
    if (check.state == CheckState::ok) record_answer(site, run_script(site, python, {"version"}), check);
    return check;
}

Check check_import(Site& site, const std::string& python, const std::string& name) {
    Check check{.kind = CheckKind::import, .name = name};
    record_answer(site, run_script(site, python, {"import", name, std::to_string(site.request().seconds)}), check);
    const bool lacks_whole_package = contains(check.output, fmt::format("named '{}'", split_once(name, '.').first));
    if (check.state == CheckState::missing && lacks_whole_package) check.elsewhere = pythons_that_have(site, name);
    return check;
}

Check check_class(Site& site, const StringMap& jvm, const std::string& name) {
    const auto told = [&](std::string_view what) { return value_or(jvm, fmt::format("class.{}.{}", name, what)); };
    Check check{.kind = CheckKind::jvm_class, .name = name, .origin = told("origin")};
    check.hidden_copies = split(told("copies"), '\n');
    if (check.origin.empty() && !check.hidden_copies.empty()) check.origin = check.hidden_copies[0];
    std::erase(check.hidden_copies, check.origin);
    if (!told("timeout").empty()) {
        check.state = CheckState::hung;
        check.output = fmt::format("its static initialiser was still running after {} s", told("timeout"));
    } else if (!told("error").empty()) {
        record_failure(site, {.status = 1, .errors = told("error")}, check);
        if (check.origin.empty()) check.state = CheckState::missing;
    }
    return check;
}

}  // namespace fatwood
