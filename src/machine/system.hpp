#pragma once

#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

// Facts about this machine's operating system, read from its files. An empty string means "not known".
namespace fatwood {

std::string own_arch();   // "x86_64"
std::string own_os();     // "debian-12", "ubuntu-22.04", "amzn-2023", "rocky-9"
std::string own_glibc();  // "2.36"
std::string os_from_release_file(std::string_view os_release);

// Where the dynamic loader looks, in order: `library_path` (as LD_LIBRARY_PATH), ld.so.conf's folders, its own.
std::vector<fs::path> library_folders(std::string_view library_path = "");

struct SystemLibrary {
    fs::path path;
    Strings versions;  // the symbol versions that it defines
};

// The first file called `name` in `folders` that this machine's loader would take.
std::optional<SystemLibrary> find_library(const std::vector<fs::path>& folders, const std::string& name);

// The symbol versions of each library in `folders`, by file name.
using LibraryVersions = std::map<std::string, Strings>;
LibraryVersions list_libraries(const std::vector<fs::path>& folders);

struct GpuDriver {
    std::string version;  // "550.54.15"
    std::string cuda;     // the newest CUDA that it runs, "12.4"
};

// Asks nvidia-smi, which comes with the driver.
GpuDriver gpu_driver();

// dpkg's status file; empty on a system without dpkg.
std::string own_dpkg_status();

}  // namespace fatwood
