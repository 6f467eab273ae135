#include "spark/submit_line.hpp"

#include "base/files.hpp"
#include "spark/properties.hpp"

namespace fatwood {
namespace {

// Every other option takes a value.
const Strings k_switches{"--help",    "-h", "--supervise", "--usage-error",
                         "--verbose", "-v", "--version",   "--load-spark-defaults"};

// These beat --conf.
const StringMap k_dedicated_options{
    {"--archives", "spark.archives"},
    {"--deploy-mode", "spark.submit.deployMode"},
    {"--driver-class-path", "spark.driver.extraClassPath"},
    {"--driver-java-options", "spark.driver.extraJavaOptions"},
    {"--driver-library-path", "spark.driver.extraLibraryPath"},
    {"--exclude-packages", "spark.jars.excludes"},
    {"--executor-cores", "spark.executor.cores"},
    {"--files", "spark.files"},
    {"--jars", "spark.jars"},
    {"--master", "spark.master"},
    {"--name", "spark.app.name"},
    {"--num-executors", "spark.executor.instances"},
    {"--packages", "spark.jars.packages"},
    {"--py-files", "spark.submit.pyFiles"},
    {"--remote", "spark.remote"},
    {"--repositories", "spark.jars.repositories"},
    {"--total-executor-cores", "spark.cores.max"},
};

const Strings k_other_options = split_words(
    "--class --conf -c --driver-cores --driver-default-class-path --driver-memory --executor-memory "
    "--extra-properties-file --keytab --kill --principal --properties-file --proxy-user --queue --status");

bool is_conf(const std::string& option) {
    return option == "--conf" || option == "-c";
}

void read_into(StringMap& settings, const fs::path& file) {
    for (const auto& [key, value] : read_properties(file)) settings[key] = value;
}

}  // namespace

SubmitLine::SubmitLine(const Strings& arguments, const StringMap& manifest_settings, const fs::path& conf_folder) {
    parse(arguments);
    const std::string chosen = option("--properties-file");
    const bool wants_defaults =
        chosen.empty() || std::ranges::count(m_options, "--load-spark-defaults", &Option::name) > 0;
    const fs::path defaults = conf_folder / "spark-defaults.conf";
    if (wants_defaults && !conf_folder.empty() && fs::exists(defaults)) read_into(m_properties, defaults);
    if (!chosen.empty()) read_into(m_properties, chosen);
    for (const Option& given : m_options) {
        if (given.name == "--extra-properties-file") read_into(m_properties, given.value);
    }
    std::erase_if(m_options, [](const Option& given) {
        return given.name.ends_with("properties-file") || given.name == "--load-spark-defaults";
    });
    for (const auto& [key, value] : manifest_settings) m_properties[key] = value;
}

void SubmitLine::parse(const Strings& arguments) {
    auto word = arguments.begin();
    for (; word != arguments.end() && word->starts_with('-'); ++word) {
        if (word->starts_with("--") && contains(*word, "=")) {
            const auto [name, value] = split_once(*word, '=');
            m_options.push_back({name, value, {*word}});
        } else if (contains(k_switches, *word)) {
            m_options.push_back({*word, "", {*word}});
        } else if (word + 1 == arguments.end()) {
            throw Error("spark-submit's option {} needs a value", *word).as_usage();
        } else {
            m_options.push_back({word[0], word[1], {word[0], word[1]}});
            ++word;
        }
    }
    m_application.assign(word, arguments.end());
}

std::string SubmitLine::get(const std::string& key) const {
    std::string value = value_or(m_properties, key);
    for (const Option& given : m_options) {
        if (is_conf(given.name) && given.value.starts_with(key + "=")) value = given.value.substr(key.size() + 1);
    }
    for (const Option& given : m_options) {
        if (value_or(k_dedicated_options, given.name) == key) value = given.value;
    }
    return value;
}

StringMap SubmitLine::settings() const {
    StringMap all = m_properties;
    for (const Option& given : m_options) {
        const std::string key =
            is_conf(given.name) ? split_once(given.value, '=').first : value_or(k_dedicated_options, given.name);
        if (!key.empty()) all[key] = get(key);
    }
    return all;
}

std::string SubmitLine::take(const std::string& key) {
    std::string value = get(key);
    m_properties.erase(key);
    std::erase_if(m_options, [&](const Option& given) {
        return value_or(k_dedicated_options, given.name) == key ||
               (is_conf(given.name) && given.value.starts_with(key + "="));
    });
    return value;
}

void SubmitLine::set(const std::string& key, const std::string& value) {
    take(key);
    m_properties[key] = value;
}

void SubmitLine::append(const std::string& key, const std::string& item, char separator) {
    const std::string list = get(key);
    if (!contains(split(list, separator), item)) set(key, list.empty() ? item : list + separator + item);
}

std::string SubmitLine::option(const std::string& name) const {
    std::string value;
    for (const Option& given : m_options) {
        if (given.name == name) value = given.value;
    }
    return value;
}

void SubmitLine::set_option(const std::string& name, const std::string& value) {
    std::erase_if(m_options, [&](const Option& given) { return given.name == name; });
    m_options.push_back({name, value, {name, value}});
}

bool SubmitLine::starts_no_job() const {
    return std::ranges::any_of(m_options, [](const Option& given) {
        return contains(Strings{"--help", "-h", "--version", "--kill", "--status"}, given.name);
    });
}

std::string SubmitLine::properties() const {
    return format_properties(m_properties);
}

Strings SubmitLine::arguments(const fs::path& properties_file) const {
    Strings words{"--properties-file", properties_file};
    for (const Option& given : m_options) words.insert(words.end(), given.typed.begin(), given.typed.end());
    words.insert(words.end(), m_application.begin(), m_application.end());
    return words;
}

Strings spark_submit_options() {
    Strings names = k_other_options;
    names.insert(names.end(), k_switches.begin(), k_switches.end());
    for (const auto& [name, setting] : k_dedicated_options) names.push_back(name);
    return names;
}

bool takes_next_word(const std::string& option) {
    return !contains(option, "=") && !contains(k_switches, option);
}

Strings spark_submit_command(const SubmitLine& line, const fs::path& program, const fs::path& folder) {
    const fs::path properties = folder / "spark.properties";
    write_file(properties, line.properties(), 0600);
    Strings command = line.arguments(properties);
    command.insert(command.begin(), program);
    return command;
}

void refuse_application(const Strings& options, const std::string& hint) {
    const SubmitLine line(options, {}, "");
    if (line.application().empty()) return;
    throw Error("'{}' is not one of spark-submit's options", line.application()[0]).with_hint(hint).as_usage();
}

}  // namespace fatwood
