#include "interop/draft.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/url.hpp"
#include "interop/package_names.hpp"
#include "project/presets.hpp"
#include "wire/credentials.hpp"
#include "wire/expansion.hpp"

namespace fatwood {
namespace {

constexpr size_t k_most_files = 1000;

Strings comma_separated(const std::string& value) {
    Strings items;
    for (const std::string& part : split(value, ',')) {
        if (!trim(part).empty()) items.emplace_back(trim(part));
    }
    return items;
}

std::string pinned_version(const std::string& spec) {
    static const RE2 k_pin(R"([^=<>!~ ]+\s*(?:==?|\s)\s*(\d+\.\d+\.\d+)(?:[= ].*)?)");
    std::string version;
    RE2::FullMatch(spec, k_pin, &version);
    return version;
}

}  // namespace

void Draft::note(const std::string& where, const std::string& message) {
    notes.push_back(with_public_addresses(fmt::format("{}: {}", where, message)));
}

bool Draft::start_reading(const fs::path& file, std::string_view role) {
    if (m_files_read.size() >= k_most_files) throw Error("more than {} files are included", k_most_files).as_usage();
    return m_files_read.insert(fmt::format("{} {}", role, fs::weakly_canonical(file))).second;
}

std::string Draft::public_form(const std::string& text, const std::string& where) {
    std::string result = with_public_addresses(text);
    if (result != text) {
        note(where,
             fmt::format("the credentials of {} were left out; give them to the package manager itself", result));
    }
    return result;
}

bool Draft::is_spark_itself(const std::string& name, const std::string& version, const std::string& where) {
    if (name != "pyspark" && name != "py4j") return false;
    note(where, name + " was left out, as the cluster supplies it");
    if (name == "pyspark" && !version.empty() && manifest.target.runtime.empty())
        set_runtime("spark-" + version, where);
    return true;
}

void Draft::set_runtime(const std::string& name, const std::string& where) {
    try {
        manifest.target.runtime = preset_target(name).name;
    } catch (const Error& error) {
        note(where, fmt::format("{}; choose [target] yourself", error.what()));
    }
}

void Draft::add_requirement(const std::string& requirement, const std::string& where) {
    python();
    const std::string name = package_name(Ecosystem::pypi, requirement);
    if (is_spark_itself(name, pinned_version(requirement), where)) return;
    if (contains(requirement, "==") && !contains(requirement, ";") && !contains(requirement, "@")) {
        const std::string version(trim(requirement.substr(requirement.find("==") + 2)));
        const std::string& earlier = m_pins.try_emplace(name, version).first->second;
        if (earlier != version) note(where, fmt::format("{} is pinned to {} too; keep one of the two", name, earlier));
    }
    add_once(python().packages, public_form(requirement, where));
}

void Draft::add_index(const std::string& typed, bool is_default, const std::string& where) {
    std::vector<PythonIndex>& indexes = python().indexes;
    const std::string url = without_credentials(with_public_addresses(typed));
    if (std::ranges::count(indexes, url, &PythonIndex::url) != 0) return;
    if (contains(url, "$"))
        return note(where, "an index that depends on a variable was left out; set UV_INDEX instead");
    const size_t number = indexes.size() + 1;
    is_default &= std::ranges::none_of(indexes, &PythonIndex::is_default);
    indexes.push_back({.name = fmt::format("index{}", number), .url = url, .is_default = is_default});
    if (url == typed) return;
    note(where, fmt::format("the credentials of {0} were left out; set UV_INDEX_INDEX{1}_USERNAME and "
                            "UV_INDEX_INDEX{1}_PASSWORD",
                            url, number));
}

void Draft::add_conda_package(const std::string& spec, const std::string& where) {
    const std::string name = package_name(Ecosystem::conda, spec);
    if (is_spark_itself(name, pinned_version(spec), where)) return;
    if (name != "python") return add_once(manifest.conda.packages, public_form(spec, where));
    static const RE2 k_exact(R"(\s*=*\s*(\d+\.\d+(?:\.\d+)?)(?:\.?\*)?(?:[= ].*)?)");
    const std::string limit = spec.substr(to_lower(spec).rfind("python", spec.find_first_of("=<>!~ ")) + name.size());
    if (!RE2::FullMatch(limit, k_exact, &python().version)) python_limits.emplace_back(limit, where);
}

void Draft::add_conda_channel(const std::string& channel, const std::string& where) {
    // It only turns off a channel that fatwood never adds.
    if (channel == "nodefaults") return;
    if (!std::exchange(m_has_own_channels, true)) manifest.conda.channels.clear();
    add_once(manifest.conda.channels, public_form(channel, where));
}

void Draft::add_maven_package(const std::string& coordinate, const std::string& where) {
    if (!is_maven_coordinate(coordinate)) {
        return note(where, fmt::format("'{}' was left out, as it is not group:artifact:version", coordinate));
    }
    add_once(manifest.maven.packages, coordinate);
}

void Draft::add_maven_repository(const std::string& url, const std::string& where) {
    add_once(manifest.maven.repositories, public_form(url, where));
}

void Draft::add_jar(const std::string& location, const fs::path& folder, const std::string& where) {
    const fs::path file = folder / without_file_scheme(location);
    std::error_code unreadable;
    if (fs::is_regular_file(file, unreadable)) return add_once(manifest.maven.jars, path_to(file));
    note(where, fmt::format("{} is not on this machine; download it and list it under [maven] jars", location));
}

void Draft::add_secret(const std::string& name, const std::string& where) {
    std::erase_if(manifest.variables, [&](const Variable& variable) { return variable.name == name; });
    if (std::ranges::count(manifest.secrets, name, &SecretSpec::name) != 0) return;
    manifest.secrets.push_back({.name = name, .variable = name});
    note(where, fmt::format("{0} went to [secrets] without its value; set {0} where you submit", name));
}

void Draft::set_variable(const std::string& name, const std::string& value, const std::string& where) {
    if (name == "PYSPARK_PYTHON" || name == "PYSPARK_DRIVER_PYTHON" || name == "FATWOOD_PREFIX") {
        return note(where, name + " was left out, as fatwood sets it");
    }
    if (name == "SPARK_HOME" || name == "JAVA_HOME")
        note(where, name + " was kept, but [env] does not choose the Spark or Java that runs the job");
    // Without its index, a private package's name would be looked up on PyPI.
    if (name == "PIP_INDEX_URL" || name == "PIP_EXTRA_INDEX_URL") {
        for (const std::string& url : split_words(value)) add_index(url, name == "PIP_INDEX_URL", where);
        return note(where, name + " became an entry of [[python.index]]");
    }
    if (!is_variable_name(name))
        return note(where, fmt::format("'{}' was left out: it is no name for a variable", name));
    // Nothing would resolve Databricks' reference in [env], and the nodes lack the variables of this machine.
    const bool refers_to_one = contains(value, "{{secrets/") || (names_a_credential(name) && is_reference(value));
    if (is_credential(name, value) || refers_to_one ||
        std::ranges::count(manifest.secrets, name, &SecretSpec::name) != 0) {
        return add_secret(name, where);
    }
    const auto same = std::ranges::find(manifest.variables, name, &Variable::name);
    if (same == manifest.variables.end()) return manifest.variables.push_back({name, value});
    if (same->value != value) note(where, fmt::format("this replaces an earlier value of {}, '{}'", name, same->value));
    same->value = value;
}

void Draft::set_spark_setting(const std::string& name, const std::string& value, const fs::path& folder,
                              const std::string& where) {
    constexpr std::string_view k_executor_variable = "spark.executorEnv.";
    const Strings items = comma_separated(value);
    if (contains(value, " #") || value.starts_with('"') || value.starts_with('\'')) {
        note(where, name + " was read as Spark reads it: quotes, and a # after the value, are part of the value");
    }
    if (name == "spark.jars.packages") {
        for (const std::string& item : items) add_maven_package(item, where);
    } else if (name == "spark.jars.repositories") {
        for (const std::string& item : items) add_maven_repository(item, where);
    } else if (name == "spark.jars.excludes") {
        for (const std::string& item : items) add_once(manifest.maven.exclude, item);
    } else if (name == "spark.jars") {
        for (const std::string& item : items) add_jar(item, folder, where);
    } else if (name.starts_with(k_executor_variable)) {
        // Spark takes the value literally, but whoever wrote $PATH there meant it.
        const std::string variable = name.substr(k_executor_variable.size());
        set_variable(variable, replace_all(without_expansion(value), "$$" + variable, "${" + variable + ":-}"), where);
    } else if (name == "spark.pyspark.python" || name == "spark.pyspark.driver.python" ||
               name.ends_with("PYSPARK_PYTHON")) {
        note(where, name + " was left out, as fatwood sets the interpreter");
    } else if (!name.starts_with("spark.") || name.find_first_of(" \t\r\n=") != name.npos) {
        note(where, fmt::format("{} was left out, as spark-submit takes only settings that start with 'spark.'", name));
    } else if (is_credential(name, value)) {
        note(where, name + " was left out, as it holds a secret; keep it in the cluster's own configuration");
    } else {
        const std::string earlier = value_or(manifest.spark, name, value);
        if (earlier != value) note(where, fmt::format("this replaces an earlier value of {}, '{}'", name, earlier));
        manifest.spark[name] = value;
        if (name.ends_with(".archives"))
            note(where, name + " was kept; remove it if it only carried a packed environment");
    }
}

}  // namespace fatwood
