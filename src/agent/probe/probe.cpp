#include "agent/probe/probe.hpp"

#include <unistd.h>

#include "agent/probe/checks.hpp"
#include "agent/probe/facts.hpp"
#include "agent/probe/mask.hpp"
#include "setup/launcher.hpp"

namespace fatwood {
namespace {

struct TaskSetting {
    StringMap variables;
    std::string python;
    bool is_set_up = true;
};

// A driver is started in the environment, and an executor's tasks enter it through the launcher.
TaskSetting setting_of_tasks(const Question& question, const ProbeRequest& request) {
    TaskSetting setting{current_variables(), question.python()};
    if (request.environment_id.empty() || question.is_driver()) return setting;
    const fs::path launcher = fs::path(value_or(question.jvm, "spark.fatwood.python")).parent_path();
    const auto activation = read_file_if_present(launcher / "activation");
    setting.is_set_up = activation.has_value();
    const std::string own_python = activation ? apply_activation(*activation, setting.variables) : "";
    if (!own_python.empty()) setting.python = own_python;
    return setting;
}

// With what PySpark adds: --files and --py-files, and Spark's own modules.
StringMap with_sparks_python_path(StringMap variables, const StringMap& jvm) {
    const fs::path files = fs::absolute(value_or(jvm, "files", ".")).lexically_normal();
    Strings entries{files};
    for (const fs::path shipped : split(value_or(jvm, "spark.submit.pyFiles"), ',')) {
        if (shipped.extension() != ".py") entries.push_back(files / shipped.filename());
    }
    if (variables.contains("SPARK_HOME")) {
        for (const fs::path& path : list_folder(fs::path(variables["SPARK_HOME"]) / "python/lib")) {
            if (path.extension() == ".zip") entries.push_back(path);
        }
    }
    if (variables.contains("PYTHONPATH")) entries.push_back(variables["PYTHONPATH"]);
    variables["PYTHONPATH"] = join(entries, ":");
    return variables;
}

fs::path home_of(const Question& question) {
    const std::string home = variable("HOME");
    return home.empty() || home == k_yarn_home ? value_or(question.jvm, "user.home") : home;
}

std::vector<Check> run_checks(Site& site, const Question& question, const std::string& python) {
    const ProbeRequest& request = site.request();
    Site python_site(request, with_sparks_python_path(site.variables(), question.jvm), home_of(question));
    std::vector<Check> checks{check_python(python_site, python)};
    if (checks[0].state == CheckState::ok) {
        for (const std::string& name : request.imports) checks.push_back(check_import(python_site, python, name));
    }
    for (const std::string& name : request.commands) checks.push_back(check_command(site, name));
    for (const std::string& name : request.libraries) checks.push_back(check_library(site, name));
    for (const std::string& name : request.classes) checks.push_back(check_class(site, question.jvm, name));
    return checks;
}

void rewrite_texts(NodeReport& report, const std::function<void(std::string&)>& rewrite) {
    for (auto& [name, value] : report.facts) rewrite(value);
    for (auto& [name, value] : report.variables) rewrite(value);
    for (Check& check : report.checks) {
        for (std::string* text : {&check.version, &check.origin, &check.output, &check.lacks}) rewrite(*text);
        if (check.kind == CheckKind::python) rewrite(check.name);
        std::ranges::for_each(check.hidden_copies, rewrite);
        for (Lead& lead : check.elsewhere) {
            for (std::string* text : {&lead.path, &lead.file, &lead.statement}) rewrite(*text);
        }
    }
}

// A link may lead into the tree below the prefix, which is the same place to the user.
std::string with_prefix_named(std::string text, const fs::path& prefix) {
    const std::string trees = prefix.parent_path() / "";
    for (size_t start = text.find(trees); start != std::string::npos; start = text.find(trees, start))
        text.replace(start, prefix.native().size(), "$FATWOOD_PREFIX");
    const size_t arrow = text.find(" -> ");
    return arrow != std::string::npos && text.substr(0, arrow) == text.substr(arrow + 4) ? text.substr(0, arrow) : text;
}

void make_fit_to_leave(NodeReport& report, const Site& site, const Question& question) {
    constexpr size_t k_longest_text = 16'000;
    const Mask mask(site.variables(), site.request().secret_names);
    for (const auto& [name, value] : site.variables()) report.variables[name] = mask.variable(name, value);
    std::erase_if(report.facts, [](const auto& fact) { return fact.second.empty(); });

    const std::string prefix = value_or(site.variables(), "FATWOOD_PREFIX");
    const bool has_own_folder = !question.is_driver() && value_or(question.jvm, "executor") != "local";
    const std::string folder = fs::current_path() / "";
    rewrite_texts(report, [&](std::string& text) {
        text = mask.text(text);
        if (text.size() > k_longest_text) text = "..." + text.substr(text.size() - k_longest_text);
        if (!prefix.empty()) text = with_prefix_named(text, prefix);
        if (has_own_folder && folder != "/") text = replace_all(text, folder, "$PWD/");
    });
    if (!prefix.empty()) report.variables["FATWOOD_PREFIX"] = prefix;
}

}  // namespace

NodeReport probe_node(const Question& question) {
    ProbeRequest request = decode<ProbeRequest>(question.request.dump(), "the question");
    const TaskSetting setting = setting_of_tasks(question, request);
    // Spark runs an environment's Python without activating it, so the tools beside it are on no path.
    if (contains(setting.python, "/"))
        request.command_folders.insert(request.command_folders.begin(), fs::path(setting.python).parent_path());
    Site site(request, setting.variables, home_of(question));
    NodeReport report;
    add_machine_facts(site, question.jvm, report);
    add_store_facts(site, question.jvm, report);
    // Outside the environment they would only fail for want of it.
    if (setting.is_set_up) report.checks = run_checks(site, question, setting.python);
    make_fit_to_leave(report, site, question);
    return report;
}

int answer_probe() {
    write_answer(encode(probe_node(read_question())));
    return 0;
}

}  // namespace fatwood
