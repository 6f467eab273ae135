// The JSON of all that crosses to a node and back. An environment's id is the hash of its text, so its keys and their
// order are fixed, and a new key is left out where it has no value.
#include "base/codec.hpp"
#include "wire/attachment.hpp"
#include "wire/events.hpp"
#include "wire/finding.hpp"
#include "wire/probe.hpp"
#include "wire/script_run.hpp"

namespace fatwood {

void describe(Fields& field, LayerRef& value) {
    FATWOOD_KEYS(id, package, version, size);
}

void describe(Fields& field, PostLink& value) {
    FATWOOD_KEYS(package, version, build_number);
}

void describe(Fields& field, InitScript& value) {
    FATWOOD_KEYS(name, text, on);
    field("timeout", value.timeout_seconds);
    field.optional("inputs", value.inputs);
}

void describe(Fields& field, Variable& value) {
    FATWOOD_KEYS(name, value);
}

void describe(Fields& field, Environment& value) {
    field.format(1);
    FATWOOD_KEYS(arch, layers, overlays, post_links, init_scripts, variables, secret_names, python, python_path, jars,
                 libraries);
}

void describe(Fields& field, Attachment& value) {
    FATWOOD_KEYS(environment, store);
    field("limit", value.store_limit);
}

void describe(Fields& field, Readiness& value) {
    field("warm", value.was_warm);
    FATWOOD_KEYS(fetched_packages, fetched_bytes, seconds);
}

void describe(Fields& field, ScriptRun& value) {
    const bool has_exited = value.state == ScriptState::succeeded || value.state == ScriptState::failed;
    nlohmann::ordered_json status = has_exited ? nlohmann::ordered_json(value.exit_status) : nullptr;
    field.format(1);
    FATWOOD_KEYS(application, host, executor, script, position);
    field.word("state", value.state, k_script_states);
    field("exit_status", status);
    FATWOOD_KEYS(started, seconds);
    field("earlier", value.is_earlier);
    field("output", value.output);
    value.exit_status = status.is_null() ? 0 : status.get<int64_t>();
}

void describe(Fields& field, Finding& value) {
    field("code", value.code);
    field.word("severity", value.severity, k_severities);
    FATWOOD_KEYS(subject, summary, evidence, fix, nodes);
}

void describe(Fields& field, ProbeRequest& value) {
    FATWOOD_KEYS(imports, commands, libraries, classes, secret_names, seconds, environment_id, layers, python_script,
                 shell_script, command_folders, library_folders);
}

void describe(Fields& field, Lead& value) {
    FATWOOD_KEYS(path, obstacle, file, line, statement);
}

void describe(Fields& field, Check& value) {
    field.word("kind", value.kind, k_check_kinds);
    field("name", value.name);
    field.word("state", value.state, k_check_states);
    FATWOOD_KEYS(version, origin, hidden_copies, output, code, lacks, elsewhere);
}

void describe(Fields& field, NodeReport& value) {
    FATWOOD_KEYS(facts, free_bytes, checks);
    field("environment", value.environment_id);
    FATWOOD_KEYS(damaged_packages, variables);
}

FATWOOD_FORMAT(Environment);
FATWOOD_FORMAT(Attachment);
FATWOOD_FORMAT(Readiness);
FATWOOD_FORMAT(ScriptRun);
FATWOOD_FORMAT(std::vector<ScriptRun>);
FATWOOD_FORMAT(std::vector<Variable>);
FATWOOD_FORMAT(Findings);
FATWOOD_FORMAT(ProbeRequest);
FATWOOD_FORMAT(NodeReport);

}  // namespace fatwood
