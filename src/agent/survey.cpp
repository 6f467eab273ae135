#include "agent/survey.hpp"

#include "agent/question.hpp"
#include "binary/class_index.hpp"
#include "binary/jar.hpp"
#include "binary/jdk.hpp"
#include "binary/maven_identity.hpp"
#include "machine/target_file.hpp"
#include "os/process.hpp"

namespace fatwood {
namespace {

constexpr const char* k_ask_python =
    "import sys; print('\\n'.join(['%d.%d' % sys.version_info[:2], sys.executable] + sys.path))";

// From lines of "key=value" or "key : value".
std::string value_in(std::string_view text, std::string_view key, char separator) {
    for (const std::string& line : split_lines(text)) {
        const auto [name, value] = split_once(line, separator);
        if (trim(name) == key) return replace_all(trim(value), "\"", "");
    }
    return "";
}

// "3.5.2-amzn-1" is Spark 3.5.2.
std::string release_of(const std::string& version) {
    return version_prefix(version.substr(0, version.find_first_not_of("0123456789.")), 3);
}

void survey_jvm(const Question& question, Survey& survey) {
    const fs::path java_home = value_or(question.jvm, "java.home");
    std::string java = value_or(question.jvm, "java.specification.version");
    if (java.starts_with("1.")) java.erase(0, 2);
    const auto feature = parse_integer(java);
    if (!feature) throw Error("'{}' is not a version of Java", java);
    survey.facts["java"] = java;
    const std::string release = read_file_if_present(java_home / "release").value_or("");
    survey.facts["jdk"] = trim(value_in(release, "IMPLEMENTOR", '=') + " " + value_in(release, "JAVA_VERSION", '='));

    ClassSources jars;
    for (const std::string& path : split(value_or(question.jvm, "java.class.path"), ':')) {
        std::error_code absent;
        if (!fs::is_regular_file(path, absent)) continue;
        try {
            std::unique_ptr<const Jar> jar = Jar::open(path, static_cast<int>(*feature));
            // Vendors rename their jars, so the version is read where Hadoop itself reads it.
            const std::string hadoop = value_in(jar->text("common-version-info.properties"), "version", '=');
            if (!hadoop.empty()) survey.facts.try_emplace("hadoop", release_of(hadoop));
            survey.jar_names.push_back(jar->name());
            survey.jar_identities.try_emplace(jar->name(), maven_identity(fs::path(path).stem(), jar->zip()));
            jars.push_back(std::move(jar));
        } catch (const Error&) {
            continue;  // The JVM passes over what it cannot open, too.
        }
    }
    if (!question.request["classes"].boolean()) return;
    survey.class_path_index = write_class_index(jars);
    survey.jdk_index = write_class_index(open_jdk(java_home));
}

void survey_python(const std::string& interpreter, Survey& survey) {
    const auto program = find_program(interpreter);
    if (!program) return;
    const Outcome answer = run({.arguments = {*program, "-c", k_ask_python}, .timeout = std::chrono::seconds(60)});
    const Strings lines = split_lines(answer.output);
    if (!answer.ok() || lines.size() < 2) return;
    survey.facts["python"] = lines[0];
    survey.facts["interpreter"] = lines[1];
    for (const std::string& folder : std::span(lines).subspan(2)) {
        std::error_code unreadable;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
            // NAME-VERSION.dist-info, or NAME-VERSION-pyX.Y.egg-info
            const Strings parts = split(entry.path().stem().native(), '-');
            const bool is_record = entry.path().extension() == ".dist-info" || entry.path().extension() == ".egg-info";
            if (!is_record || parts.size() < 2) continue;
            survey.python_packages.try_emplace(to_lower(replace_all(replace_all(parts[0], "_", "-"), ".", "-")),
                                               parts[1]);
        }
    }
}

// Descriptions and lists of configuration files are nine tenths of it, and of no use for solving.
std::string essentials_of(std::string_view dpkg_status) {
    const Strings kept{"Package", "Status", "Architecture", "Multi-Arch", "Source", "Version", "Provides"};
    std::string text;
    for (const std::string& line : split_lines(dpkg_status)) {
        if (line.empty() || contains(kept, split_once(line, ':').first)) text += line + "\n";
    }
    return text;
}

Survey survey_node(const Question& question) {
    const GpuDriver driver = gpu_driver();
    Survey survey{.facts = {{"spark", release_of(value_or(question.jvm, "spark.version"))},
                            {"scala", version_prefix(value_or(question.jvm, "scala.version"), 2)},
                            {"arch", own_arch()},
                            {"cpu", value_in(read_file_if_present("/proc/cpuinfo").value_or(""), "model name", ':')},
                            {"os", own_os()},
                            {"glibc", own_glibc()},
                            {"gpu_driver", driver.version},
                            {"cuda", driver.cuda}},
                  .libraries = list_libraries(library_folders(variable("LD_LIBRARY_PATH"))),
                  .dpkg_status = essentials_of(own_dpkg_status())};
    survey_jvm(question, survey);
    survey_python(question.python(), survey);
    std::erase_if(survey.facts, [](const auto& fact) { return fact.second.empty(); });
    return survey;
}

}  // namespace

int answer_survey() {
    const Question question = read_question();
    // In client mode the driver is the submitter's own machine, which is no part of the target.
    if (!question.is_driver()) write_answer(format_target_file(survey_node(question)));
    return 0;
}

}  // namespace fatwood
