#include "machine/target_file.hpp"

#include <zstd.h>

#include "base/json.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_magic = "fatwood target ";
constexpr std::string_view k_format = "1";
constexpr size_t k_longest_line = size_t{1} << 20U;
constexpr uint64_t k_largest_section = uint64_t{1} << 30U;

// The file is written once and then kept in a repository, so size counts for more than speed.
constexpr int k_compression_level = 9;

std::string compress(std::string_view content) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, k_compression_level);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::string frame(ZSTD_compressBound(content.size()), '\0');
    const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), content.data(), content.size());
    if (ZSTD_isError(size) != 0) throw Error("cannot compress the survey: {}", ZSTD_getErrorName(size));
    frame.resize(size);
    return frame;
}

std::string_view take_line(std::string_view& bytes) {
    const std::string_view line = bytes.substr(0, std::min(bytes.substr(0, k_longest_line).find('\n'), k_longest_line));
    bytes.remove_prefix(std::min(bytes.size(), line.size() + 1));
    return line;
}

}  // namespace

std::string format_target_file(const Survey& survey) {
    Json libraries = Json::object();
    for (const auto& [name, versions] : survey.libraries) libraries.set(name, versions);

    Json sizes = Json::object();
    std::string frames;
    const auto add = [&](const char* name, std::string_view content) {
        const std::string frame = compress(content);
        sizes.set(name, uint64_t{frame.size()});
        frames += frame;
    };
    add("jars", Json(survey.jar_names).dump());
    add("maven", Json(survey.jar_identities).dump());
    add("python", Json(survey.python_packages).dump());
    add("libraries", libraries.dump());
    add("dpkg", survey.dpkg_status);
    add("jdk", survey.jdk_index);
    add("classes", survey.class_path_index);
    const Json heading = Json::object({{"facts", survey.facts}, {"sections", sizes}});
    return fmt::format("{}{}\n{}\n", k_magic, k_format, heading.dump()) + frames;
}

bool is_target_file(const fs::path& path) {
    return MappedFile(path).bytes().starts_with(k_magic);
}

TargetFile::TargetFile(const fs::path& path) : m_path(path), m_file(path) {
    std::string_view rest = m_file.bytes();
    const std::string_view first_line = take_line(rest);
    if (first_line.starts_with("version https://git-lfs")) {
        throw Error("{} is a Git LFS pointer, not the target file itself", path).with_hint("run `git lfs pull`");
    }
    if (!first_line.starts_with(k_magic)) {
        throw Error("{} is not a target file", path).with_hint("`fatwood target capture FILE` writes one");
    }
    if (first_line.ends_with('\r')) throw damaged("its line endings were converted; mark it binary in .gitattributes");
    if (first_line.substr(k_magic.size()) != k_format) {
        throw Error("{} has a format that this fatwood does not know", path)
            .with_hint("upgrade fatwood, or capture the target again");
    }
    try {
        const Json heading = Json::parse(take_line(rest), "its second line");
        m_facts = heading["facts"].string_map();
        for (const auto& [name, value] : heading["sections"].members()) {
            const auto size = static_cast<uint64_t>(value.integer());
            if (size > rest.size()) throw Error("it ends too early");
            m_sections[name] = rest.substr(0, size);
            rest.remove_prefix(size);
        }
    } catch (const Error& error) {
        throw damaged(error.what());
    }
}

Strings TargetFile::jar_names() const {
    return Json::parse(section("jars"), m_path.native()).strings();
}

StringMap TargetFile::jar_identities() const {
    return Json::parse(section("maven"), m_path.native()).string_map();
}

StringMap TargetFile::python_packages() const {
    return Json::parse(section("python"), m_path.native()).string_map();
}

LibraryVersions TargetFile::libraries() const {
    const Json listed = Json::parse(section("libraries"), m_path.native());
    LibraryVersions libraries;
    for (const auto& [name, versions] : listed.members()) libraries[name] = versions.strings();
    return libraries;
}

std::string TargetFile::section(const std::string& name) const {
    if (!m_sections.contains(name)) throw damaged(fmt::format("it has no section '{}'", name));
    const std::string_view frame = m_sections.at(name);
    // zstd's values for "unknown" and "error" are over the limit too.
    const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > k_largest_section) throw damaged(fmt::format("its section '{}' has no size up to 1 GB", name));
    std::string content(size, '\0');
    if (ZSTD_decompress(content.data(), content.size(), frame.data(), frame.size()) != size) {
        throw damaged(fmt::format("its section '{}' does not match its checksum", name));
    }
    return content;
}

Error TargetFile::damaged(std::string_view reason) const {
    return Error("the target file {} is damaged: {}", m_path, reason)
        .with_hint("restore it, or write it again with `fatwood target capture`");
}

}  // namespace fatwood
