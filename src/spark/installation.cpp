#include "spark/installation.hpp"

#include <re2/re2.h>

#include "base/files.hpp"
#include "os/process.hpp"

namespace fatwood {
namespace {

std::optional<SparkInstallation> spark_at(const fs::path& home) {
    // Vendors add to the version: spark-core_2.12-3.5.2-amzn-1.jar.
    static const RE2 k_core(R"(spark-core_(2\.\d+)-(\d+\.\d+\.\d+).*\.jar)");
    static const RE2 k_hadoop(R"(hadoop-(?:client-api|common)-(\d+\.\d+\.\d+).*\.jar)");
    SparkInstallation spark;
    for (const fs::path& jar : list_folder(home / "jars")) {
        const std::string name = jar.filename();
        RE2::FullMatch(name, k_core, &spark.scala, &spark.version);
        RE2::FullMatch(name, k_hadoop, &spark.hadoop);
    }
    if (spark.version.empty()) return std::nullopt;
    spark.home = fs::canonical(home);
    return spark;
}

// `prefix` holds bin/spark-submit or bin/fatwood: a distribution, or a Python environment with pyspark in it.
std::optional<SparkInstallation> spark_under(const fs::path& prefix) {
    std::vector<fs::path> homes{prefix, prefix / "libexec", prefix / "lib" / "spark"};
    for (const fs::path& folder : list_folder(prefix / "lib")) {
        if (!folder.filename().native().starts_with("python")) continue;
        homes.push_back(folder / "site-packages" / "pyspark");
        homes.push_back(folder / "dist-packages" / "pyspark");
    }
    for (const fs::path& home : homes) {
        if (auto spark = spark_at(home)) return spark;
    }
    return std::nullopt;
}

// A version manager's shim tells nothing by its place, but pyspark puts this script beside its spark-submit.
std::optional<SparkInstallation> spark_behind_shim(const fs::path& launcher) {
    const fs::path finder = launcher.parent_path() / "find_spark_home.py";
    if (!find_program(finder)) return std::nullopt;
    const Outcome told = run({.arguments = {finder}, .timeout = std::chrono::seconds(30)});
    return told.ok() ? spark_at(trim(told.output)) : std::nullopt;
}

}  // namespace

SparkInstallation inspect_spark(const fs::path& home) {
    if (auto spark = spark_at(home)) return *spark;
    throw Error("there is no Spark in {}", home).with_detail("it has no jars/spark-core_*.jar");
}

std::optional<SparkInstallation> find_spark() {
    if (const std::string home = variable("SPARK_HOME"); !home.empty()) {
        try {
            return inspect_spark(home);
        } catch (Error& error) {
            throw error.at("SPARK_HOME").with_hint("set it to the folder that holds bin/ and jars/, or unset it");
        }
    }
    if (const auto launcher = find_program("spark-submit")) {
        if (auto spark = spark_under(fs::canonical(*launcher).parent_path().parent_path())) return spark;
        if (auto spark = spark_behind_shim(*launcher)) return spark;
    }
    return spark_under(own_executable().parent_path().parent_path());
}

}  // namespace fatwood
