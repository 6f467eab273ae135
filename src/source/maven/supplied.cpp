#include "source/maven/supplied.hpp"

#include <algorithm>

#include "base/embedded.hpp"
#include "base/files.hpp"
#include "binary/maven_identity.hpp"
#include "machine/target_file.hpp"
#include "os/parallel.hpp"
#include "source/maven/coordinate.hpp"

namespace fatwood::maven {
namespace {

// The version starts at the last "-N.": log4j-1.2-api-2.20.0, zstd-jni-1.5.5-4.
Coordinate identify_by_name(const std::string& stem) {
    size_t start = stem.npos;
    for (size_t dash = stem.find('-'); dash != stem.npos; dash = stem.find('-', dash + 1)) {
        const size_t end = stem.find_first_not_of("0123456789", dash + 1);
        if (end == dash + 1) continue;
        if (end == stem.npos ? start == stem.npos : stem[end] == '.') start = dash;
    }
    if (start == stem.npos) return {.artifact = stem, .version = "unknown"};
    return {.artifact = stem.substr(0, start), .version = stem.substr(start + 1)};
}

std::string identity_in(const fs::path& jar) {
    try {
        return maven_identity(jar.stem(), ZipReader(MappedFile(jar).bytes()));
    } catch (const Error&) {
        return "";  // A jar that cannot be read still has its name.
    }
}

// `recorded` has what a captured cluster's jars said of themselves.
Coordinate identify(const fs::path& jar, const StringMap& recorded) {
    const Strings parts = split(jar.is_absolute() ? identity_in(jar) : value_or(recorded, jar), ':');
    return parts.size() == 4 ? Coordinate{parts[0], parts[1], parts[2], parts[3]} : identify_by_name(jar.stem());
}

// Apache's jars stand in for those of a preset, which may be built for another Scala or Hadoop.
Coordinate as_on_target(Coordinate jar, const Target& target) {
    if (target.origin == TargetOrigin::captured) return jar;
    const bool is_for_scala = jar.artifact.ends_with("_2.12") || jar.artifact.ends_with("_2.13");
    if (is_for_scala) jar.artifact.replace(jar.artifact.rfind('_') + 1, std::string::npos, target.scala);
    const bool is_scala = contains({"scala-library", "scala-reflect", "scala-compiler"}, jar.artifact);
    if (is_scala && version_prefix(jar.version, 2) != target.scala) jar.version = target.scala;
    if (jar.artifact.starts_with("hadoop-client") && !target.hadoop.empty()) jar.version = target.hadoop;
    return jar;
}

std::vector<Strings> read_table() {
    std::vector<Strings> rows;
    for (const std::string& line : split_lines(embedded_file("maven/spark-jars.txt"))) {
        if (!line.empty() && !line.starts_with('#')) rows.push_back(split_words(line));
    }
    return rows;
}

// "group:artifact" of everything that the jar stands for.
Strings names_of(const Coordinate& jar, const std::vector<Strings>& table) {
    Strings names;
    if (!jar.group.empty()) names.push_back(jar.group + ":" + jar.artifact);
    bool has_group = !jar.group.empty();
    for (const Strings& row : table) {
        if (!matches_wildcard(row[0], jar.artifact)) continue;
        for (const std::string& word : std::span(row).subspan(1)) {
            has_group = has_group || !contains(word, ":");
            names.push_back(contains(word, ":") ? word : word + ":" + jar.artifact);
        }
    }
    // Many groups publish a "core" or a "json". Shipping a second copy is harmless; leaving out a stranger is not.
    if (!has_group && jar.artifact.find_first_of("-_") != std::string::npos) names.push_back("*:" + jar.artifact);
    return names;
}

}  // namespace

SuppliedJars::SuppliedJars(const std::vector<fs::path>& jars, const Target& target) {
    const StringMap recorded = target.file.empty() ? StringMap() : TargetFile(target.file).jar_identities();
    std::vector<Coordinate> identities(jars.size());
    parallel_for(jars.size(), [&](size_t i) { identities[i] = as_on_target(identify(jars[i], recorded), target); });
    const std::vector<Strings> table = read_table();
    for (const Coordinate& jar : identities) {
        for (const std::string& name : names_of(jar, table)) {
            m_versions.emplace(name + ":", jar.version);
            m_versions.emplace(name + ":" + jar.classifier, jar.version);
        }
    }
}

void SuppliedJars::keep_platform_only() {
    const Strings platform{"*:spark-*",  "*:scala-library:*", "*:scala-reflect:*", "*:scala-compiler:*",
                           "*:hadoop-*", "*slf4j*",           "*log4j*",           "org.spark-project.*"};
    std::erase_if(m_versions, [&](const auto& jar) {
        return std::ranges::none_of(platform,
                                    [&](const auto& pattern) { return matches_wildcard(pattern, jar.first); });
    });
}

Strings SuppliedJars::keys() const {
    Strings keys;
    for (const auto& [key, version] : m_versions) keys.push_back(key);
    return keys;
}

std::string SuppliedJars::version_of(const std::string& group, const std::string& artifact) const {
    return value_or(m_versions, group + ":" + artifact + ":", value_or(m_versions, "*:" + artifact + ":"));
}

std::vector<fs::path> jars_of_target(const SourceContext& context) {
    if (context.target.origin != TargetOrigin::captured) return context.spark_jars();
    const Strings names = TargetFile(context.target.file).jar_names();
    return {names.begin(), names.end()};
}

}  // namespace fatwood::maven
