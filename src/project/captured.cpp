#include "project/captured.hpp"

#include "machine/target_file.hpp"
#include "project/presets.hpp"

namespace fatwood {

Target captured_target(const Manifest& manifest) {
    const fs::path file = manifest.folder() / manifest.target.file;
    if (!fs::is_regular_file(file)) {
        throw Error("the target file {} does not exist", manifest.target.file)
            .with_hint(fmt::format("write it with `fatwood target capture {} --master ...`",
                                   shell_quote(manifest.target.file)))
            .as_usage();
    }
    return read_captured_target(file, manifest.target.file);
}

Target read_captured_target(const fs::path& file, std::string name) {
    StringMap facts = TargetFile(file).facts();
    for (const char* fact : {"spark", "scala", "java", "arch"}) {
        if (facts[fact].empty())
            throw Error("the target file {} does not give its {}", file, fact).with_hint("capture it again");
    }
    return Target{.name = std::move(name),
                  .origin = TargetOrigin::captured,
                  .file = file,
                  .spark = facts["spark"],
                  .scala = facts["scala"],
                  .java = facts["java"],
                  .hadoop = facts["hadoop"],
                  .python = facts["python"],
                  .default_python = default_python_for(facts["spark"]),
                  .arch = facts["arch"],
                  .os = facts["os"],
                  .glibc = facts["glibc"],
                  .cuda = facts["cuda"]};
}

}  // namespace fatwood
