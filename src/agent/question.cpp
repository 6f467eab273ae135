#include "agent/question.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "base/files.hpp"
#include "os/process.hpp"

namespace fatwood {

std::string Question::python() const {
    // Workers get their Python from the driver: their own PYSPARK_PYTHON does not count.
    const Strings choices =
        is_driver() ? Strings{value_or(jvm, "spark.pyspark.driver.python"), value_or(jvm, "spark.pyspark.python"),
                              variable("PYSPARK_DRIVER_PYTHON"), variable("PYSPARK_PYTHON")}
                    : Strings{value_or(jvm, "spark.pyspark.python"), value_or(jvm, "spark.fatwood.inspection.python")};
    for (const std::string& choice : choices) {
        if (!choice.empty()) return choice;
    }
    return "python3";
}

Question read_question() {
    constexpr uint64_t k_largest_question = uint64_t{16} << 20;
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Question question;
    const File input(dup(STDIN_FILENO), "the question");
    for (const std::string& field : split(input.read_to_end(k_largest_question), '\0')) {
        if (!field.empty()) question.jvm.insert(split_once(field, '='));
    }
    question.request = Json::parse(value_or(question.jvm, "request"), "the question");
    question.jvm.erase("request");
    return question;
}

void write_answer(std::string_view bytes) {
    File(dup(STDOUT_FILENO), "the answer").write(bytes);
}

}  // namespace fatwood
