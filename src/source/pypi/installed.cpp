#include "source/pypi/installed.hpp"

#include <openssl/evp.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "wire/credentials.hpp"

namespace fatwood::pypi {
namespace {

struct RecordLine {
    std::string text;
    std::string path;  // in the prefix
    std::string hash;
};

fs::path find_record(const fs::path& prefix, const std::string& python_version) {
    for (const fs::path& entry : list_folder(prefix / site_packages(python_version))) {
        if (entry.extension() == ".dist-info" && fs::exists(entry / "INSTALLER")) return entry / "RECORD";
    }
    throw Error("uv installed no package in {}", prefix);
}

std::vector<RecordLine> read_record(const fs::path& record, const std::string& python_version) {
    static const RE2 k_line(R"re("?(.*?)"?,([^,]*),[^,]*)re");
    std::vector<RecordLine> lines;
    for (std::string& text : split_lines(read_file(record))) {
        RecordLine line;
        if (!RE2::FullMatch(text, k_line, &line.path, &line.hash)) continue;
        line.path = (fs::path(site_packages(python_version)) / replace_all(line.path, "\"\"", "\"")).lexically_normal();
        if (line.path.starts_with("../") || line.path.starts_with('/')) {
            throw Error("the path '{}' leads outside the environment", split_once(text, ',').first)
                .at(record.parent_path().stem());
        }
        line.text = std::move(text);
        lines.push_back(std::move(line));
    }
    return lines;
}

std::string record_hash(const Digest& digest) {
    std::array<unsigned char, 48> base64{};
    EVP_EncodeBlock(base64.data(), digest.bytes.data(), static_cast<int>(digest.bytes.size()));
    const std::string_view unpadded(reinterpret_cast<const char*>(base64.data()), 43);
    return "sha256=" + replace_all(replace_all(unpadded, "+", "-"), "/", "_");
}

// uv writes "#!PYTHON", or for an awkward path three lines that go through /bin/sh.
bool replace_shebang(LayerInput& script, const fs::path& python, const std::string& python_version) {
    constexpr std::string_view k_trampoline_end = "\n' '''";
    const MappedFile file(script.source);
    const std::string_view text = file.bytes();
    size_t end = text.npos;
    if (text.starts_with("#!" + python.native())) end = 2 + python.native().size();
    if (text.starts_with("#!/bin/sh\n'''exec' ") && contains(text, k_trampoline_end)) {
        end = text.find(k_trampoline_end) + k_trampoline_end.size();
    }
    if (end == text.npos) return false;
    script.content = fmt::format("#!{}/bin/python{}{}", k_prefix_placeholder, python_version, text.substr(end));
    script.source.clear();
    script.relocation = Relocation::text;
    script.placeholder = k_prefix_placeholder;
    return true;
}

// A backend copies a dependency's address into the metadata, credentials and all.
bool remove_credentials(LayerInput& metadata) {
    const std::string text = read_file(metadata.source);
    Strings lines = split(text, '\n');
    for (std::string& line : lines) {
        if (line.starts_with("Requires-Dist:")) line = with_public_addresses(line);
    }
    std::string clean = join(lines, "\n");
    if (clean == text) return false;
    metadata = {.path = metadata.path, .content = std::move(clean)};
    return true;
}

}  // namespace

std::string site_packages(const std::string& python_version) {
    return fmt::format("lib/python{}/site-packages", python_version);
}

bool matches_its_record(const fs::path& prefix, const std::string& python_version) {
    return std::ranges::all_of(
        read_record(find_record(prefix, python_version), python_version), [&](const RecordLine& line) {
            const fs::path path = prefix / line.path;
            return !line.hash.starts_with("sha256=") ||
                   (fs::is_regular_file(path) && line.hash.starts_with(record_hash(Digest::of_file(path))));
        });
}

std::vector<LayerInput> portable_files(const fs::path& prefix, const fs::path& python,
                                       const std::string& python_version) {
    const fs::path record = find_record(prefix, python_version);
    const fs::path info = record.parent_path().lexically_relative(prefix);
    const std::set<std::string> traces{".lock", info / "direct_url.json", info / "uv_cache.json",
                                       info / "uv_build.json", info / "REQUESTED"};
    std::vector<LayerInput> files = inputs_from_folder(prefix);
    std::erase_if(files,
                  [&](const LayerInput& file) { return file.kind == EntryKind::folder || traces.contains(file.path); });
    std::ranges::sort(files, {}, &LayerInput::path);

    std::set<std::string> rewritten;
    for (LayerInput& file : files) {
        if (file.path.starts_with("bin/") && !file.source.empty() && replace_shebang(file, python, python_version))
            rewritten.insert(file.path);
        if (!file.source.empty() && file.path == info / "METADATA" && remove_credentials(file))
            rewritten.insert(file.path);
    }
    Strings lines;
    for (const RecordLine& line : read_record(record, python_version)) {
        if (traces.contains(line.path)) continue;
        lines.push_back(rewritten.contains(line.path)
                            ? line.text.substr(0, line.text.rfind("," + line.hash + ",")) + ",,"
                            : line.text);
    }
    *std::ranges::find(files, record, &LayerInput::source) = {.path = info / "RECORD",
                                                              .content = join(lines, "\n") + "\n"};
    return files;
}

}  // namespace fatwood::pypi
