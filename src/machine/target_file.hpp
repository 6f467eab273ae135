#pragma once

#include "base/files.hpp"
#include "machine/system.hpp"

namespace fatwood {

// What one executor has.
struct Survey {
    // spark, scala, java, hadoop, python, arch, os, glibc and cuda, as in Target; and cpu, gpu_driver, jdk,
    // interpreter.
    StringMap facts;
    Strings jar_names;          // on the class path, in order
    StringMap jar_identities;   // by name, as `maven_identity` gives them
    StringMap python_packages;  // name to version
    LibraryVersions libraries;
    std::string dpkg_status;
    std::string jdk_index, class_path_index;  // as `write_class_index` gives them

    bool operator==(const Survey&) const = default;
};

// A target file: a line that names the format, a line of JSON with the facts and the sections' sizes, and then the
// sections, each one zstd frame with a checksum. Equal surveys give equal bytes.
std::string format_target_file(const Survey& survey);

// Whether it starts as one, of any format and however damaged.
bool is_target_file(const fs::path& path);

// Opening one reads only its facts, which is all that most commands need. Every error names the file.
class TargetFile {
public:
    explicit TargetFile(const fs::path& path);

    const StringMap& facts() const { return m_facts; }
    Strings jar_names() const;
    StringMap jar_identities() const;
    StringMap python_packages() const;
    LibraryVersions libraries() const;
    std::string dpkg_status() const { return section("dpkg"); }
    std::string jdk_index() const { return section("jdk"); }
    std::string class_path_index() const { return section("classes"); }

private:
    std::string section(const std::string& name) const;
    Error damaged(std::string_view reason) const;

    fs::path m_path;
    MappedFile m_file;
    StringMap m_facts;
    std::map<std::string, std::string_view> m_sections;
};

}  // namespace fatwood
