#include "base/files.hpp"
#include "interop/importers.hpp"
#include "project/field.hpp"

namespace fatwood {
namespace {

using Importer = void (*)(Draft&, const fs::path&);

Importer importer_for(const fs::path& file) {
    static const std::map<std::string, Importer> k_by_extension{
        {".toml", import_pyproject},    {".yml", import_conda_environment},     {".yaml", import_conda_environment},
        {".json", import_databricks},   {".conf", import_spark_defaults},       {".sh", import_shell_script},
        {".bash", import_shell_script}, {".properties", import_spark_defaults}, {".txt", import_requirements},
        {".in", import_requirements},   {".pip", import_requirements}};
    const std::string text = "\n" + to_lower(trim(read_imported(file)));
    const auto known = k_by_extension.find(to_lower(file.extension().native()));
    const Importer named = known == k_by_extension.end() ? nullptr : known->second;
    if (named != nullptr && named != import_requirements) return named;
    if (contains(text, "\n@explicit") || contains(text, "\n# $ conda create")) return import_conda_list;
    if (text.starts_with("\n#!")) return import_shell_script;
    if (named != nullptr || contains(to_lower(file.filename().native()), "requirements")) return import_requirements;
    throw Error("cannot tell what kind of file {} is", shown_path(file))
        .with_hint(
            "give it its usual ending: .txt for pip's requirements or conda's list, .yml for a conda environment,\n"
            ".toml for a pyproject, .json for Databricks, .conf for Spark's settings, .sh for a script")
        .as_usage();
}

}  // namespace

std::string read_imported(const fs::path& file) {
    return replace_all(read_text_file(file), "\r", "\n");
}

void import_file(Draft& draft, const fs::path& file) {
    if (!fs::is_regular_file(file)) {
        throw Error("cannot import {}: {}", shown_path(file), fs::exists(file) ? "it is not a file" : "it is not there")
            .as_usage();
    }
    if (!draft.start_reading(file)) return;
    importer_for(file)(draft, file);
    if (trim(read_imported(file)).empty()) draft.note(shown_path(file), "it is empty");
}

}  // namespace fatwood
