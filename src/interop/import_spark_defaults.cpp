#include <algorithm>

#include "interop/importers.hpp"
#include "project/field.hpp"
#include "spark/properties.hpp"

namespace fatwood {
namespace {

// The archive that the job's Python lay in would only be dead weight.
void drop_packed_environment(Draft& draft, StringMap& settings, const std::string& where) {
    Strings folders;
    for (const auto& [name, value] : settings) {
        if (name != "spark.pyspark.python" && !name.ends_with(".PYSPARK_PYTHON")) continue;
        folders.push_back(split_once(fs::path(value).lexically_normal().native(), '/').first);
    }
    for (const char* name : {"spark.archives", "spark.yarn.dist.archives"}) {
        if (!settings.contains(name)) continue;
        Strings kept;
        for (const std::string& untrimmed : split(settings[name], ',')) {
            const std::string archive(trim(untrimmed));
            const auto [location, alias] = split_once(archive, '#');
            if (archive.empty()) continue;
            if (contains(folders, alias.empty() ? fs::path(location).filename().native() : alias)) {
                draft.note(where, archive + " was left out, as it held the Python; list its packages instead");
            } else {
                kept.push_back(archive);
            }
        }
        settings[name] = join(kept, ",");
        if (kept.empty()) settings.erase(name);
    }
}

}  // namespace

void import_spark_defaults(Draft& draft, const fs::path& file) {
    StringMap settings = read_properties(shown_path(file));
    const auto is_sparks = [](const auto& setting) { return setting.first.starts_with("spark."); };
    if (!settings.empty() && std::ranges::none_of(settings, is_sparks)) {
        throw Error("it holds no setting that starts with 'spark.'").at(shown_path(file)).as_usage();
    }
    drop_packed_environment(draft, settings, shown_path(file));
    // Spark takes a relative path from the working folder, not from this file's.
    for (const auto& [name, value] : settings) draft.set_spark_setting(name, value, ".", shown_path(file));
}

}  // namespace fatwood
