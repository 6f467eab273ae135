#include "check/steps/verdict_cache.hpp"

#include "base/digest.hpp"
#include "base/files.hpp"
#include "os/process.hpp"
#include "source/file_states.hpp"

namespace fatwood {

VerdictKey::VerdictKey(const Target& target) {
    add_file(own_executable());
    for (const std::string* fact : {&target.name, &target.spark, &target.scala, &target.java, &target.hadoop,
                                    &target.python, &target.arch, &target.os, &target.glibc, &target.cuda}) {
        add(*fact);
    }
    add(std::to_string(static_cast<int>(target.origin)));
    add(join(target.assumed, " "));
    add_file(target.file);
}

void VerdictKey::add(std::string_view text) {
    m_fields += fmt::format("{} {}", text.size(), text);
}

void VerdictKey::add_file(const fs::path& path) {
    add(fmt::format("{} {}", path, state_of(path)));
}

std::string VerdictKey::hex() const {
    return Digest::of(m_fields).hex();
}

Findings remembered_verdict(Workspace& workspace, const VerdictKey& key, const std::function<Findings()>& check) {
    const fs::path path = workspace.cache() / "check-v1" / (key.hex() + ".json");
    try {
        if (const auto text = read_file_if_present(path)) {
            Findings findings = decode<Findings>(*text, path.native());
            workspace.reporter().verbose("reusing the verdict of an earlier check");
            return findings;
        }
    } catch (const Error& error) {
        workspace.reporter().verbose(fmt::format("checking again: {}", error.what()));
    }
    Findings findings = check();
    replace_file(path, encode(findings), Durability::survives_kill);
    return findings;
}

}  // namespace fatwood
