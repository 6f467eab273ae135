#include "spark/start.hpp"

#include "spark/locale.hpp"

namespace fatwood {

fs::path conf_folder_of(const SparkInstallation& spark) {
    const std::string chosen = variable("SPARK_CONF_DIR");
    return chosen.empty() ? spark.home / "conf" : fs::absolute(chosen);
}

StringMap variables_for_spark(const SparkInstallation& spark, const fs::path& java_home, StringMap variables) {
    variables["SPARK_HOME"] = spark.home;
    variables["JAVA_HOME"] = java_home;
    variables.try_emplace("SPARK_SCALA_VERSION", spark.scala);
    give_java_a_locale(variables);
    return variables;
}

void offer_spark(const SubmitLine& line, const SparkInstallation& spark, const fs::path& folder, StringMap& variables) {
    fs::create_directories(folder);
    write_file(folder / "spark-defaults.conf", line.properties(), 0600);
    for (const fs::path& path : list_folder(conf_folder_of(spark))) {
        if (path.filename() != "spark-defaults.conf") fs::create_symlink(path, folder / path.filename());
    }
    variables["SPARK_CONF_DIR"] = folder;
    prepend_path(variables, "PATH", spark.home / "bin");
    for (const fs::path& path : list_folder(spark.home / "python" / "lib")) {
        if (path.extension() == ".zip") prepend_path(variables, "PYTHONPATH", path);
    }
}

}  // namespace fatwood
