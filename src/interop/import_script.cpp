#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "base/files.hpp"
#include "interop/importers.hpp"
#include "interop/package_names.hpp"
#include "interop/shell_syntax.hpp"
#include "project/field.hpp"
#include "wire/credentials.hpp"
#include "wire/expansion.hpp"

// A line becomes entries only where all of it is understood. Anything else stays in the script, exactly as typed.
namespace fatwood {
namespace {

// What a command adds to the draft, held back until every command of its line is known to be understood.
using Effects = std::vector<std::function<void()>>;

struct Arguments {
    Strings operands;
    std::vector<std::pair<std::string, std::string>> options;
};

// Nothing, where an option is neither `harmless` nor one of those `with_value`.
std::optional<Arguments> parse_arguments(std::span<const std::string> words, const Strings& harmless,
                                         const Strings& with_value) {
    Arguments arguments;
    for (size_t i = 0; i < words.size(); ++i) {
        const auto [option, value] = split_once(words[i], '=');
        if (!words[i].starts_with('-')) {
            arguments.operands.push_back(words[i]);
        } else if (contains(with_value, option) && (!value.empty() || i + 1 < words.size())) {
            arguments.options.emplace_back(option, value.empty() ? words[++i] : value);
        } else if (!contains(harmless, option)) {
            return std::nullopt;
        }
    }
    return arguments;
}

class ScriptImporter {
public:
    ScriptImporter(Draft& draft, const fs::path& file) : m_draft(draft), m_file(file), m_origin(shown_path(file)) {}

    void read() {
        // Among lines that end in LF, a CR is meant as it stands, as in a pattern for sed.
        const std::string text = read_text_file(m_file);
        const std::vector<ShellLine> lines =
            split_shell_script(contains(trim(text), "\n") ? text : read_imported(m_file));
        std::vector<const ShellLine*> kept;
        for (const ShellLine& line : lines) {
            m_where = fmt::format("{}:{}", m_origin, line.number);
            if (!is_apt_chore(line) && move_to_manifest(line)) continue;
            kept.push_back(&line);
            if (!is_apt_chore(line)) learn_from_kept(line);
        }
        std::string script;
        for (const ShellLine* line : kept) {
            if (m_keeps_apt || !is_apt_chore(*line)) {
                script += line->source;
            } else {
                m_draft.note(fmt::format("{}:{}", m_origin, line->number),
                             "this upkeep of apt is not needed, and was left out");
            }
        }
        if (!m_working_lines.empty()) keep_script(script);
    }

private:
    static Strings words_of(const ShellCommand& command) {
        Strings words;
        for (const ShellWord& word : command) {
            if (!word.variables.empty()) return {};
            const bool is_prefix = word.text == "sudo" || word.text == "-E" || word.text == "-H" ||
                                   word.text.starts_with("DEBIAN_FRONTEND=");
            if (!words.empty() || !is_prefix) words.push_back(word.text);
        }
        if (!words.empty()) words[0] = fs::path(words[0]).filename();
        return words;
    }

    static bool is_apt_chore(const ShellCommand& command) {
        static const RE2 k_chore(
            R"(apt(?:-get)?(?: -\S+)* (?:update|clean|autoclean)(?: -\S+)*|rm -rf /var/lib/apt/lists/\*)");
        return RE2::FullMatch(join(words_of(command), " "), k_chore);
    }

    static bool is_apt_chore(const ShellLine& line) {
        return !line.commands.empty() &&
               std::ranges::all_of(line.commands, [](const ShellCommand& command) { return is_apt_chore(command); });
    }

    bool move_to_manifest(const ShellLine& line) {
        Effects effects;
        for (const ShellCommand& command : line.commands) {
            if (!is_apt_chore(command) && !read_export(command, effects) && !read_install(words_of(command), effects))
                return false;
        }
        for (const auto& effect : effects) effect();
        if (!effects.empty() && !m_early_exit.empty()) {
            m_draft.note(std::exchange(m_early_exit, ""),
                         "the script may end here, but later lines became entries, which hold on every node");
        }
        return !line.commands.empty();
    }

    bool read_install(Strings words, Effects& effects) {
        static const RE2 k_pip(R"((?:pip[\d.]*|python[\d.]* -m pip|uv pip) install(?: .*)?)");
        if (words.empty()) return false;
        if (RE2::FullMatch(join(words, " "), k_pip)) {
            return read_pip({std::ranges::find(words, "install") + 1, words.end()}, effects);
        }
        const std::string program = words[0];
        const std::span<const std::string> rest = std::span(words).subspan(1);
        if (program == "conda" || program == "mamba" || program == "micromamba") return read_conda(rest, effects);
        return (program == "apt-get" || program == "apt") && read_apt(rest, effects);
    }

    bool read_pip(std::span<const std::string> words, Effects& effects) {
        const auto arguments =
            parse_arguments(words,
                            {"-U", "--upgrade", "-q", "-qq", "--quiet", "-v", "--no-cache-dir", "--user", "--system",
                             "--force-reinstall", "--ignore-installed", "--disable-pip-version-check",
                             "--break-system-packages", "--no-input"},
                            {"-i", "--index-url", "--extra-index-url", "-r", "--requirement", "-c", "--constraint"});
        if (!arguments || m_changes_python) return false;
        Strings lines = arguments->operands;
        // A path is one on the nodes, perhaps of a file that the script itself fetches.
        if (!std::ranges::all_of(lines,
                                 [](const auto& word) { return is_named_requirement(word) || contains(word, "://"); }))
            return false;
        for (const auto& [option, value] : arguments->options) {
            if (!contains(value, "://") && (value.starts_with('/') || !fs::exists(m_file.parent_path() / value)))
                return false;
            // This line's index is tried first, but does not replace PyPI for the script's other lines.
            lines.push_back((option == "-i" || option == "--index-url" ? "--extra-index-url" : option) + " " + value);
        }
        for (const std::string& line : lines) {
            effects.emplace_back(
                [this, line] { import_requirement_line(m_draft, line, m_file.parent_path(), m_where); });
        }
        return true;
    }

    bool read_conda(std::span<const std::string> words, Effects& effects) {
        const auto arguments =
            parse_arguments(words, {"-y", "--yes", "-q", "--quiet", "--override-channels"}, {"-c", "--channel"});
        if (!arguments || m_changes_python || arguments->operands.size() < 2 || arguments->operands[0] != "install")
            return false;
        // A path is one on the nodes.
        static const RE2 k_spec(R"((?:[\w./-]+::)?\w[\w.-]*(?:[ =<>!~\[][ -~]*)?)");
        for (const std::string& spec : arguments->operands) {
            if (!RE2::FullMatch(spec, k_spec) || spec.ends_with(".conda") || spec.ends_with(".tar.bz2")) return false;
        }
        effects.emplace_back([this, arguments] {
            for (const auto& [option, channel] : arguments->options) m_draft.add_conda_channel(channel, m_where);
            for (const std::string& spec : std::span(arguments->operands).subspan(1))
                m_draft.add_conda_package(spec, m_where);
        });
        return true;
    }

    bool read_apt(std::span<const std::string> words, Effects& effects) {
        static const RE2 k_package(R"([a-z0-9][a-z0-9+.-]*[a-z0-9+](?:=[\w.:+~-]+)?)");
        const auto arguments = parse_arguments(words,
                                               {"-y", "--yes", "--assume-yes", "-q", "-qq", "-yq", "-qy", "-yqq",
                                                "-qqy", "--quiet", "--no-install-recommends"},
                                               {});
        if (!arguments || m_changes_apt || arguments->operands.size() < 2 || arguments->operands[0] != "install")
            return false;
        for (const std::string& package : std::span(arguments->operands).subspan(1)) {
            if (!RE2::FullMatch(package, k_package) || package.ends_with(".deb")) return false;
            effects.emplace_back([this, package] { add_once(m_draft.manifest.apt_packages, package); });
        }
        return true;
    }

    bool read_export(const ShellCommand& command, Effects& effects) {
        if (command.size() < 2 || command[0].text != "export") return false;
        for (const ShellWord& word : std::span(command).subspan(1)) {
            const std::string name = split_once(word.expansion, '=').first;
            const auto is_scripts_own = [&](const std::string& variable) {
                return m_assigned.contains(variable) || (m_reads_other_scripts && variable != name);
            };
            if (!contains(word.expansion, "=") || !is_variable_name(name) || m_assigned.contains(name) ||
                std::ranges::any_of(word.variables, is_scripts_own)) {
                return false;
            }
            // Something has read the earlier value, and [env] can hold only one.
            if (m_read.contains(name) && earlier_value(name) != nullptr) return false;
            for (const std::string& variable : word.variables) {
                if (variable != name) m_read.insert(variable);
            }
            effects.emplace_back(
                [this, name, value = split_once(word.expansion, '=').second] { export_variable(name, value); });
        }
        return true;
    }

    const Variable* earlier_value(const std::string& name) const {
        const auto found = std::ranges::find(m_draft.manifest.variables, name, &Variable::name);
        return found == m_draft.manifest.variables.end() ? nullptr : &*found;
    }

    void export_variable(const std::string& name, std::string value) {
        if (name == "DEBIAN_FRONTEND") return m_draft.note(m_where, "DEBIAN_FRONTEND is not needed, and was left out");
        const std::string own = "${" + name + ":-}";
        if (const Variable* earlier = earlier_value(name); earlier != nullptr && contains(value, own)) {
            value = replace_all(value, own, earlier->value);
            std::erase(m_draft.manifest.variables, Variable(*earlier));
        }
        m_draft.set_variable(name, value, m_where);
    }

    // What a kept line does may change the meaning of later lines.
    void learn_from_kept(const ShellLine& line) {
        static const RE2 k_idle(R"(\s*(?:#.*|set [-+][\w\s+-]*(?:#.*)?)?\s*)");
        static const RE2 k_assignment(R"(\b([A-Za-z_]\w*)\+?=|\b(?:for|read(?: -\w+)*) (\w+))");
        static const RE2 k_reference(R"(\$\{?([A-Za-z_]\w*)())");
        static const RE2 k_sourcing(R"((?m)(?:^|[;&\s])(?:source|\.|eval) )");
        static const RE2 k_other_python(R"(\bactivate\b|\bpip[\d.]* config|pip\.conf|conda config)");
        static const RE2 k_apt_sources(R"(add-apt-repository|sources\.list)");
        static const RE2 k_apt(R"(\bapt(?:-get)?\s)");
        static const RE2 k_good_exit(R"((?m)^[^#]*\bexit(?: +0)? *(?:[;#}].*)?$)");
        static const RE2 k_export(R"(^\s*export\s)");
        static const RE2 k_root(R"(\b(?:sudo|apt-get|apt|yum|dnf|dpkg|systemctl)\s|(?:>|\btee )[^|;]*/etc/)");
        static const RE2 k_role(R"(\bDB_IS_DRIVER\b|\bisMaster\b|\bdataproc-role\b)");
        if (RE2::FullMatch(line.source, k_idle)) return;
        m_working_lines.push_back(line.number);
        for (const auto& [pattern, names] : {std::pair(&k_assignment, &m_assigned), std::pair(&k_reference, &m_read)}) {
            re2::StringPiece rest(line.source);
            for (std::string one, other; RE2::FindAndConsume(&rest, *pattern, &one, &other);)
                names->insert(one + other);
        }
        m_reads_other_scripts |= RE2::PartialMatch(line.source, k_sourcing);
        m_changes_python |= RE2::PartialMatch(line.source, k_other_python);
        m_changes_apt |= RE2::PartialMatch(line.source, k_apt_sources);
        if (RE2::PartialMatch(line.source, k_good_exit)) m_early_exit = m_where;
        m_keeps_apt |= RE2::PartialMatch(line.source, k_apt);
        if (RE2::PartialMatch(line.source, k_role)) {
            m_draft.note(m_where, "only that platform tells a node's role this way; test $FATWOOD_ROLE instead");
        }
        if (holds_credential(line.source)) {
            m_draft.note(m_where, "this line seems to hold a credential; name that in [secrets], and use its variable");
        }
        if (contains(line.source, "\u00A0")) {
            m_draft.note(m_where, "this line has a no-break space, which the shell does not take for a space");
        } else if (RE2::PartialMatch(line.source, k_root)) {
            m_draft.note(m_where, "this line seems to need root, and init scripts run as the job's user");
        } else if (RE2::PartialMatch(line.source, k_export)) {
            m_draft.note(m_where,
                         "this export stays in the script, so the job will not see it; put it in [env] by hand");
        }
    }

    void keep_script(const std::string& script) {
        static const RE2 k_unusable(R"(^[^A-Za-z0-9]+|[^\w.-]+)");
        std::string stem = m_file.stem().native().substr(0, 50);
        RE2::GlobalReplace(&stem, k_unusable, "_");
        const auto path_of = [](const std::string& name) { return "init/" + name + ".sh"; };
        std::string name = stem;
        for (int n = 2;
             m_draft.scripts.contains(path_of(name)) || fs::exists(m_draft.manifest.folder() / path_of(name)); ++n) {
            name = fmt::format("{}-{}", stem, n);
        }
        m_draft.scripts[path_of(name)] = script;
        // An environment has no pip unless it is asked for.
        if (RE2::PartialMatch(script, R"(\bpip[\d.]* install\b)")) m_draft.add_requirement("pip", m_origin);
        m_draft.manifest.init_scripts.push_back({.name = name, .script = path_of(name)});
        m_draft.note(m_origin, fmt::format("{}, from line {} on, could not become entries; see {}",
                                           counted(m_working_lines.size(), "line"), m_working_lines[0], path_of(name)));
    }

    Draft& m_draft;
    fs::path m_file;
    std::string m_origin;
    std::string m_where;
    std::string m_early_exit;
    std::vector<size_t> m_working_lines;
    std::set<std::string> m_assigned;
    std::set<std::string> m_read;
    bool m_reads_other_scripts = false;
    bool m_changes_python = false;
    bool m_changes_apt = false;
    bool m_keeps_apt = false;
};

}  // namespace

void import_shell_script(Draft& draft, const fs::path& file) {
    ScriptImporter(draft, file).read();
}

}  // namespace fatwood
