#pragma once

#include "base/json.hpp"

namespace fatwood {

// What a fatwood-node command is told when an inspection runs it inside a driver or an
// executor. The command writes its answer, any bytes, to standard output.
struct Question {
    Json request;
    // "executor" (its id, or "driver"), "files" (where Spark puts --files), "spark.version", "scala.version", and the
    // system properties and Spark settings that JvmFacts.java lists, by their own names.
    StringMap jvm;

    bool is_driver() const { return value_or(jvm, "executor") == "driver"; }
    // The interpreter that PySpark would start here, as a path or a name to look up.
    std::string python() const;
};

// Reads "NAME=value" fields, each ended by NUL, from standard input. From then on this process has no terminal, which
// a shell that it starts would fight over, and it ends with the JVM.
Question read_question();

void write_answer(std::string_view bytes);

}  // namespace fatwood
