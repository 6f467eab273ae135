#include "machine/system.hpp"

#include <glob.h>
#include <sys/utsname.h>

#include "base/files.hpp"
#include "binary/elf.hpp"
#include "os/process.hpp"

namespace fatwood {
namespace {

constexpr int k_deepest_include = 8;

std::vector<fs::path> matching_files(const fs::path& pattern) {
    glob_t found{};
    std::vector<fs::path> files;
    if (glob(pattern.c_str(), 0, nullptr, &found) == 0) files.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return files;
}

void add_configured_folders(const fs::path& file, int depth, Strings& folders) {
    if (depth > k_deepest_include || access(file.c_str(), R_OK) != 0) return;
    for (const std::string& line : split_lines(read_file(file))) {
        const Strings words = split_words(split_once(line, '#').first);
        if (words.size() == 2 && words[0] == "include") {
            for (const fs::path& included : matching_files(file.parent_path() / words[1])) {
                add_configured_folders(included, depth + 1, folders);
            }
        } else if (words.size() == 1) {
            folders.push_back(words[0]);
        }
    }
}

std::string word_after(std::string_view text, std::string_view label) {
    const size_t start = text.find(label);
    if (start == std::string_view::npos) return "";
    const Strings words = split_words(text.substr(start + label.size(), 40));
    return !words.empty() && std::isdigit(static_cast<unsigned char>(words[0][0])) != 0 ? words[0] : "";
}

}  // namespace

std::string own_arch() {
    utsname names{};
    uname(&names);
    return names.machine;
}

std::string os_from_release_file(std::string_view os_release) {
    StringMap fields;
    for (const std::string& line : split_lines(os_release)) {
        const auto [key, value] = split_once(line, '=');
        fields[key] = replace_all(replace_all(trim(value), "\"", ""), "'", "");
    }
    const std::string& id = fields["ID"];
    const std::string& version = fields["VERSION_ID"];
    if (id.empty() || version.empty()) return id;
    // Elsewhere the second number counts compatible updates.
    return id + "-" + (id == "ubuntu" ? version : version_prefix(version, 1));
}

std::string own_os() {
    return os_from_release_file(read_file_if_present("/etc/os-release").value_or(""));
}

std::string own_glibc() {
    // This program's own glibc is linked in, and says nothing about the machine's.
    const Outcome answer = run({.arguments = {"/bin/sh", "-c", "PATH=/usr/bin:/bin getconf GNU_LIBC_VERSION"}});
    if (answer.ok()) return word_after(answer.output, "glibc");
    const auto libc = find_library(library_folders(), "libc.so.6");
    return libc ? newest_symbol_version(libc->versions, "GLIBC") : "";
}

std::vector<fs::path> library_folders(std::string_view library_path) {
    Strings names = split(library_path, ':');
    add_configured_folders("/etc/ld.so.conf", 0, names);
    const std::string triplet = own_arch() + "-linux-gnu";
    names.insert(names.end(), {"/lib/" + triplet, "/usr/lib/" + triplet, "/lib64", "/usr/lib64", "/lib", "/usr/lib"});

    std::vector<fs::path> folders;
    for (const std::string& name : names) {
        std::error_code absent;
        fs::path folder = fs::canonical(name, absent);
        if (!absent && std::ranges::find(folders, folder) == folders.end()) folders.push_back(std::move(folder));
    }
    return folders;
}

std::optional<SystemLibrary> find_library(const std::vector<fs::path>& folders, const std::string& name) {
    static const std::string arch = own_arch();
    for (const fs::path& folder : folders) {
        const fs::path path = folder / name;
        std::error_code absent;
        if (!fs::is_regular_file(path, absent)) continue;
        try {
            ElfFile file = parse_elf(MappedFile(path).bytes());
            if (file.machine == arch) return SystemLibrary{path, std::move(file.version_definitions)};
        } catch (const Error&) {
            continue;  // A linker script, or a file that this user may not read: no loader can use it either.
        }
    }
    return std::nullopt;
}

LibraryVersions list_libraries(const std::vector<fs::path>& folders) {
    LibraryVersions libraries;
    for (const fs::path& folder : folders) {
        std::error_code unreadable;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
            const std::string name = entry.path().filename();
            if (!contains(name, ".so") || libraries.contains(name)) continue;
            if (auto library = find_library({folder}, name)) libraries[name] = std::move(library->versions);
        }
    }
    return libraries;
}

GpuDriver gpu_driver() {
    const auto tool = find_program("nvidia-smi", variable("PATH") + ":/usr/bin:/usr/local/nvidia/bin");
    if (!tool) return {};
    const Outcome answer = run({.arguments = {*tool}, .timeout = std::chrono::seconds(60)});
    return {word_after(answer.output, "NVIDIA-SMI"),
            word_after(replace_all(answer.output, "CUDA UMD Version", "CUDA Version"), "CUDA Version:")};
}

std::string own_dpkg_status() {
    return read_file_if_present("/var/lib/dpkg/status").value_or("");
}

}  // namespace fatwood
