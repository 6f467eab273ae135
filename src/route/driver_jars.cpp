#include "route/driver_jars.hpp"

#include <libdeflate.h>

#include "base/url.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_link = "fatwood-driver";
constexpr size_t k_manifest_line = 70;

std::string little_endian(uint64_t value, size_t bytes) {
    std::string text;
    for (size_t i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
    return text;
}

std::string zip_of_one_file(const std::string& name, const std::string& content) {
    const std::string version = little_endian(10, 2);
    const std::string first_day_of_1980 = little_endian(0x210000, 4);
    const std::string size = little_endian(content.size(), 4);
    const std::string entry = version + little_endian(0, 4) + first_day_of_1980 +
                              little_endian(libdeflate_crc32(0, content.data(), content.size()), 4) + size + size +
                              little_endian(name.size(), 2) + little_endian(0, 2);
    const std::string body = "PK\3\4" + entry + name + content;
    const std::string directory = "PK\1\2" + version + entry + std::string(14, '\0') + name;
    const std::string count = little_endian(1, 2);
    return body + directory + "PK\5\6" + little_endian(0, 4) + count + count + little_endian(directory.size(), 4) +
           little_endian(body.size(), 4) + little_endian(0, 2);
}

}  // namespace

std::string class_path_jar(const Strings& urls) {
    const std::string header = "Class-Path: " + join(urls, " ");
    std::string manifest = "Manifest-Version: 1.0\r\n";
    for (size_t at = 0; at < header.size(); at += k_manifest_line) {
        manifest += (at == 0 ? "" : " ") + header.substr(at, k_manifest_line) + "\r\n";
    }
    return zip_of_one_file("META-INF/MANIFEST.MF", manifest);
}

void add_driver_jars(const Launch& launch, LaunchPlan& plan) {
    if (launch.environment.jars.empty()) return;
    const fs::path index = launch.job_folder / "fatwood-jars.jar";
    plan.line.append("spark.jars", file_url(index), ',');
    plan.line.set("spark.fatwood.driverJars", index);
    Strings urls;
    for (const std::string& jar : launch.environment.jars) {
        urls.push_back(percent_encoded(k_link / fs::path(jar)));
        // Scala's compiler does not follow a manifest. Spark then sends the jars to executors too.
        if (launch.program == "spark-shell")
            plan.line.append("spark.jars", file_url(launch.job_folder / k_link / jar), ',');
    }
    plan.files[index] = class_path_jar(urls);
    plan.links[launch.job_folder / k_link] = launch.prefix;
}

}  // namespace fatwood
