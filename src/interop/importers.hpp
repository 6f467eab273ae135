#pragma once

#include "interop/draft.hpp"

// Each reads one kind of file into a draft. A file that is not of that kind is a usage error with its line.
namespace fatwood {

// As read_text_file, but CR alone ends a line too, as it does for pip and in YAML.
std::string read_imported(const fs::path& file);

// Picks the importer by the file's name and content.
void import_file(Draft& draft, const fs::path& file);

void import_requirements(Draft& draft, const fs::path& file);
// One logical line of a requirements file. Paths in it are relative to `folder`.
void import_requirement_line(Draft& draft, const std::string& line, const fs::path& folder, const std::string& where);
void import_conda_environment(Draft& draft, const fs::path& file);
// The output of `conda list --explicit` or `conda list --export`.
void import_conda_list(Draft& draft, const fs::path& file);
void import_pyproject(Draft& draft, const fs::path& file);
void import_databricks(Draft& draft, const fs::path& file);
void import_spark_defaults(Draft& draft, const fs::path& file);
void import_shell_script(Draft& draft, const fs::path& file);

}  // namespace fatwood
