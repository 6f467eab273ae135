#include "route/archive.hpp"

#include "base/url.hpp"

namespace fatwood {

StringMap archive_settings(const Release& release, const std::string& address) {
    SubmitLine line({}, release.terms.settings, {});
    const auto url_of = [&](const fs::path& name) {
        return address.substr(0, address.find_last_not_of('/') + 1) + percent_encoded("/" / name);
    };
    for (const fs::path jar : release.environment.jars)
        line.append("spark.jars", url_of(k_archive_jars / jar.filename()), ',');
    line.append("spark.archives", url_of(k_archive_name) + "#environment", ',');
    line.set("spark.pyspark.python", "./environment/bin/python");
    // With no plugin, nothing reads these settings, but bin/python reads the variables.
    const StringMap store_variables{{"spark.fatwood.store", "FATWOOD_STORE"},
                                    {"spark.fatwood.store.limit", "FATWOOD_STORE_LIMIT"}};
    for (const auto& [setting, name] : store_variables) {
        if (const std::string chosen = line.take(setting); !chosen.empty())
            line.set("spark.executorEnv." + name, chosen);
    }
    return line.settings();
}

}  // namespace fatwood
