#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "spark/submit_line.hpp"
#include "version.hpp"

namespace fatwood {
namespace {

using Given = std::map<std::string, Strings>;

const Parameter* find_option(const std::vector<Parameter>& parameters, const std::string& word) {
    for (const Parameter& parameter : parameters) {
        if (word.starts_with('-') && contains(split(parameter.name, ','), split_once(word, '=').first))
            return &parameter;
    }
    return nullptr;
}

// How many words the option at the start of `words` takes up.
size_t span_of(const Parameter& option, std::span<const std::string> words) {
    return option.takes == Takes::nothing || contains(words[0], "=") ? 1 : std::min<size_t>(2, words.size());
}

void move_words(std::span<const std::string>& from, size_t count, Strings& to) {
    to.insert(to.end(), from.begin(), from.begin() + static_cast<ptrdiff_t>(count));
    from = from.subspan(count);
}

Error unknown(std::string_view kind, const std::string& word, const Strings& known, const std::string& help_command) {
    const auto guess = nearest(word, known);
    return Error("there is no {} '{}'", kind, word)
        .with_hint(guess ? fmt::format("did you mean '{}'?", *guess) : fmt::format("see `{} --help`", help_command))
        .as_usage();
}

void declare(CLI::App& app, const std::vector<Parameter>& parameters, const std::string& group) {
    for (const Parameter& parameter : parameters) {
        const bool is_option = parameter.name.starts_with('-');
        CLI::Option* option = parameter.takes == Takes::nothing
                                  ? app.add_flag(parameter.name, parameter.help)
                                  : app.add_option(parameter.name, CLI::callback_t(), parameter.help)->take_all();
        if (parameter.takes == Takes::optional_value) option->expected(0, 1);
        if (parameter.takes == Takes::many_values && !is_option) option->expected(1, -1)->allow_extra_args();
        if (parameter.takes != Takes::nothing && is_option) option->type_name("VALUE");
        if (is_option) option->group(group);
        option->required(parameter.required);
    }
}

// Returns the help text instead where that was asked for.
std::optional<std::string> parse_into(Given& given, const CommandSpec& command, Strings words) {
    const std::string title(trim("fatwood " + command.name));
    CLI::App app(command.summary, title);
    declare(app, command.parameters, "Options");
    declare(app, global_parameters(), "Global options");
    app.footer(command.examples)->allow_extras();
    std::ranges::reverse(words);
    try {
        app.parse(words);
    } catch (const CLI::CallForHelp&) {
        return std::string(trim(app.help()));
    } catch (const CLI::ParseError& error) {
        throw Error("{}", error.what()).with_hint(fmt::format("see `{} --help`", title)).as_usage();
    }
    Strings known;
    for (const auto* parameters : {&command.parameters, &global_parameters()}) {
        for (const Parameter& parameter : *parameters) {
            known.push_back(split(parameter.name, ',').back());
            const CLI::Option* option = app.get_option(known.back());
            if (option->count() == 0) continue;
            Strings& values = given[parameter.name] = option->results();
            if (parameter.takes == Takes::optional_value) std::erase(values, "");
        }
    }
    for (const std::string& extra : app.remaining()) {
        if (extra.starts_with('-') && extra != "--") throw unknown("option", extra, known, title);
        if (extra != "--") throw Error("`{}` has no use for '{}'", title, extra).as_usage();
    }
    return std::nullopt;
}

// Stands for fatwood itself, or for a group such as `cache`, in help texts.
CommandSpec overview(const std::string& group) {
    CommandSpec all{.name = group, .summary = "One working environment on every node of a Spark cluster."};
    all.examples = "Commands:";
    for (const CommandSpec& command : all_commands()) {
        if (command.name.starts_with(group)) all.examples += fmt::format("\n  {:<20}{}", command.name, command.summary);
    }
    return all;
}

// Takes the command's one or two words from `words`. Null where they name only a group, or nothing.
const CommandSpec* take_command(std::span<const std::string>& words, std::string& name) {
    while (!words.empty() && !words[0].starts_with('-')) {
        const std::string group = name;
        name += (name.empty() ? "" : " ") + words[0];
        words = words.subspan(1);
        Strings known;
        for (const CommandSpec& command : all_commands()) {
            if (command.name == name) return &command;
            known.push_back(group.empty() ? split_once(command.name, ' ').first : command.name);
        }
        if (!contains(known, name)) throw unknown("command", name, known, std::string(trim("fatwood " + group)));
    }
    return nullptr;
}

bool asks_for_help(const std::string& word) {
    return word == "--help" || word == "-h";
}

size_t span_of_spark_option(std::span<const std::string> words) {
    return takes_next_word(words[0]) ? std::min<size_t>(2, words.size()) : 1;
}

// Among the options that lead `words`, which are another program's.
void refuse_global_option(const CommandSpec& command, std::span<const std::string> words) {
    while (!words.empty() && words[0].starts_with('-') && words[0] != "--") {
        const std::string name = split_once(words[0], '=').first;
        if (find_option(global_parameters(), name) != nullptr && !contains(spark_submit_options(), name)) {
            throw Error("{} is an option of fatwood itself", name)
                .with_hint(fmt::format("put it before `{}`", command.name))
                .as_usage();
        }
        words = words.subspan(span_of_spark_option(words));
    }
}

void require_spark_option(const CommandSpec& command, const std::string& word) {
    const std::string name = split_once(word, '=').first;
    Strings known = spark_submit_options();
    if (contains(known, name)) return;
    for (const auto* parameters : {&command.parameters, &global_parameters()}) {
        for (const Parameter& parameter : *parameters) known.push_back(split(parameter.name, ',').back());
    }
    throw unknown("option", name, known, "fatwood " + command.name);
}

void split_forwarded(const CommandSpec& command, std::span<const std::string> words, Strings& ours, Strings& theirs) {
    if (command.forwards == Forwards::nothing || (!words.empty() && asks_for_help(words[0]))) {
        return move_words(words, words.size(), ours);
    }
    if (command.forwards == Forwards::everything) {
        refuse_global_option(command, words);
        return move_words(words, words.size(), theirs);
    }
    auto operands_wanted = std::ranges::count_if(
        command.parameters, [](const Parameter& parameter) { return !parameter.name.starts_with('-'); });
    while (!words.empty()) {
        const Parameter* option = find_option(command.parameters, words[0]);
        if (option == nullptr && words[0] != "-v") option = find_option(global_parameters(), words[0]);
        if (option != nullptr || asks_for_help(words[0])) {
            move_words(words, option != nullptr ? span_of(*option, words) : 1, ours);
        } else if (words[0].starts_with('-')) {
            require_spark_option(command, words[0]);
            move_words(words, span_of_spark_option(words), theirs);
        } else {
            move_words(words, 1, operands_wanted-- > 0 ? ours : theirs);
        }
    }
}

// Its value would otherwise be taken for the command.
void refuse_early_option(const std::string& option, const std::string& next) {
    const auto is_next = [&](const CommandSpec& command) { return split_once(command.name, ' ').first == next; };
    if (asks_for_help(option) || contains(option, "=") || next.starts_with('-') ||
        std::ranges::any_of(all_commands(), is_next)) {
        return;
    }
    Strings known;
    for (const Parameter& parameter : global_parameters()) known.push_back(split(parameter.name, ',').back());
    Error error = unknown("global option", option, known, "fatwood");
    if (!nearest(option, known)) error.with_hint("a command's own options, and spark-submit's, go after the command");
    throw error;
}

void refuse_misused_env(const Given& given) {
    // A script whose `publish` failed would otherwise run in whatever manifest lies near.
    if (trim(given.at("--env").back()).empty()) throw Error("--env was given an empty address").as_usage();
    for (const char* option : {"--manifest", "--profile"}) {
        if (given.contains(option)) throw Error("--env uses no manifest, so it cannot go with {}", option).as_usage();
    }
}

}  // namespace

std::vector<CommandSpec>& all_commands() {
    static std::vector<CommandSpec> commands;
    return commands;
}

const std::vector<Parameter>& global_parameters() {
    static const std::vector<Parameter> k_parameters{
        {"--manifest", "The manifest (default: the nearest fatwood.toml upward)", Takes::one_value},
        {"--profile", "Apply [profile.VALUE], and use its own lock", Takes::one_value},
        {"--env", "Use the published environment at this address, and no manifest", Takes::one_value},
        {"--locked", "Fail rather than change the lock"},
        {"--offline", "Use no network"},
        {"--no-check", "Do not check before launching"},
        {"--json", "Report as JSON"},
        {"-q,--quiet", "Show only warnings and errors"},
        {"-v,--verbose", "Show each step"},
        {"-V,--version", "Print fatwood's version"},
    };
    return k_parameters;
}

CommandLine parse_command_line(const Strings& words) {
    std::ranges::sort(all_commands(), {}, &CommandSpec::name);
    std::span<const std::string> rest = words;
    Strings ours;
    while (!rest.empty() && rest[0].starts_with('-')) {
        const Parameter* option = find_option(global_parameters(), rest[0]);
        if (option == nullptr && rest.size() > 1) refuse_early_option(rest[0], rest[1]);
        move_words(rest, option != nullptr ? span_of(*option, rest) : 1, ours);
    }
    CommandLine line;
    if (contains(ours, "--version") || contains(ours, "-V")) return {.help = fmt::format("fatwood {}", k_release)};

    std::string name;
    const CommandSpec* command = take_command(rest, name);
    const CommandSpec group = overview(name);
    CommandSpec shown = command != nullptr ? *command : group;
    if (command != nullptr && !shown.examples.empty()) {
        shown.examples = "Examples:\n  " + replace_all(trim(shown.examples), "\n", "\n  ");
    }
    split_forwarded(shown, rest, ours, line.forwarded);
    if (auto help = parse_into(line.given, shown, ours)) return {.help = *help};
    if (command == nullptr) throw Error("a command is needed").with_detail(group.examples).as_usage();

    const auto last = [&](const char* option) { return line.given.contains(option) ? line.given[option].back() : ""; };
    if (line.given.contains("--env")) refuse_misused_env(line.given);
    line.command = command;
    line.options = {.manifest = last("--manifest"),
                    .profile = last("--profile"),
                    .published = last("--env"),
                    .locked = line.given.contains("--locked"),
                    .offline = line.given.contains("--offline"),
                    .no_check = line.given.contains("--no-check"),
                    .json = line.given.contains("--json")};
    if (line.given.contains("-v,--verbose")) line.verbosity = Verbosity::verbose;
    if (line.given.contains("-q,--quiet")) line.verbosity = Verbosity::quiet;
    return line;
}

}  // namespace fatwood
