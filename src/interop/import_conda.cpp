#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include "base/files.hpp"
#include "interop/importers.hpp"
#include "project/field.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

class EnvironmentFile {
public:
    EnvironmentFile(Draft& draft, const fs::path& file) : m_draft(draft), m_file(file), m_origin(shown_path(file)) {}

    void read() {
        const std::string content = read_imported(m_file);
        try {
            const YAML::Node root = YAML::Load(content);
            if (!root.IsMap() || !root["dependencies"]) {
                throw Error("it is no conda environment, as it has no 'dependencies'").at(m_origin).as_usage();
            }
            for (const auto& member : root) read_member(member.first, member.second);
        } catch (const YAML::Exception& cause) {
            throw Error("not valid YAML: {}", cause.msg)
                .at(fmt::format("{}:{}", m_origin, cause.mark.line + 1))
                .with_hint(contains(content, "\u00A0") ? "it has a no-break space; type a plain one"
                           : contains(content, "\n\t") ? "indent with spaces, not tabs"
                                                       : "")
                .as_usage();
        }
    }

private:
    std::string where(const YAML::Node& node) const { return fmt::format("{}:{}", m_origin, node.Mark().line + 1); }

    const YAML::Node& list(const YAML::Node& node) const {
        if (!node.IsSequence() && !node.IsNull()) {
            throw Error("a list is needed here").at(where(node)).with_hint("start each item with '- '").as_usage();
        }
        return node;
    }

    std::string text(const YAML::Node& node) const {
        if (!node.IsScalar()) throw Error("a single value is needed here").at(where(node)).as_usage();
        return std::string(trim(node.Scalar()));
    }

    void read_member(const YAML::Node& key, const YAML::Node& value) {
        if (text(key) == "channels") {
            for (const YAML::Node& channel : list(value)) m_draft.add_conda_channel(text(channel), where(channel));
        } else if (text(key) == "dependencies") {
            for (const YAML::Node& dependency : list(value)) read_dependency(dependency);
        } else if (text(key) == "variables" && value.IsMap()) {
            for (const auto& variable : value) {
                m_draft.set_variable(text(variable.first), without_expansion(variable.second.Scalar()),
                                     where(variable.first));
            }
        } else {
            m_draft.note(where(key), fmt::format("'{}' was left out, as a manifest has no such thing", text(key)));
        }
    }

    void read_dependency(const YAML::Node& dependency) {
        if (dependency.IsNull()) return;
        if (!dependency.IsMap()) return m_draft.add_conda_package(text(dependency), where(dependency));
        for (const auto& member : dependency) {
            if (text(member.first) != "pip") {
                m_draft.note(where(member.first), fmt::format("'{}' was left out", text(member.first)));
                continue;
            }
            for (const YAML::Node& line : list(member.second)) {
                if (!line.IsNull()) import_requirement_line(m_draft, text(line), m_file.parent_path(), where(line));
            }
        }
    }

    Draft& m_draft;
    fs::path m_file;
    std::string m_origin;
};

// The well-known channels go by name, so that the user's own mirror settings apply.
std::string channel_at(const std::string& url) {
    if (url.ends_with("/pkgs/main") || url.ends_with("/pkgs/r")) return "defaults";
    const std::string last = fs::path(url).filename();
    return last == "conda-forge" || last == "bioconda" ? last : url;
}

struct ListedPackage {
    std::string name, version, build, channel, platform;
};

ListedPackage parse_listed(const std::string& line, const std::string& where) {
    static const RE2 k_url(R"((\S+)/([\w-]+)/([^/\s]+)-([^/\s-]+)-([^/\s-]+)\.(?:conda|tar\.bz2)(?:#\S*)?)");
    static const RE2 k_export(R"(([\w.-]+)=([^=\s]+)=([^=\s]+))");
    ListedPackage p;
    if (RE2::FullMatch(line, k_url, &p.channel, &p.platform, &p.name, &p.version, &p.build) ||
        RE2::FullMatch(line, k_export, &p.name, &p.version, &p.build)) {
        p.version = replace_all(replace_all(p.version, "%21", "!"), "%2B", "+");
        return p;
    }
    throw Error("'{}' is neither a package's URL nor name=version=build", with_public_addresses(line.substr(0, 200)))
        .at(where)
        .as_usage();
}

}  // namespace

void import_conda_environment(Draft& draft, const fs::path& file) {
    EnvironmentFile(draft, file).read();
}

void import_conda_list(Draft& draft, const fs::path& file) {
    const Strings lines = split_lines(read_imported(file));
    const std::string origin = shown_path(file);
    std::string platform = "linux-64";
    bool has_hashes = false;
    for (size_t i = 0; i < lines.size(); ++i) {
        const std::string line(trim(lines[i]));
        if (line.starts_with("# platform:")) platform = trim(split_once(line, ':').second);
        if (line.empty() || line.starts_with('#') || to_lower(line) == "@explicit") continue;
        const std::string where = fmt::format("{}:{}", origin, i + 1);
        const ListedPackage package = parse_listed(split_words(line)[0], where);
        has_hashes |= contains(split_words(line)[0], "#");
        if (!package.platform.empty() && package.platform != "noarch") platform = package.platform;
        if (!package.channel.empty()) draft.add_conda_channel(channel_at(package.channel), where);
        const std::string pin = package.name + "==" + package.version;
        if (package.build == "pypi_0") {
            draft.add_requirement(pin, where);
        } else {
            draft.add_conda_package(platform.starts_with("linux-") ? pin + "=" + package.build : pin, where);
        }
    }
    if (platform == "linux-aarch64") draft.manifest.target.arch = "aarch64";
    if (!platform.starts_with("linux-")) {
        draft.note(origin,
                   fmt::format("this list is for {}, so its builds were left out; remove any package that Linux lacks",
                               platform));
    }
    if (has_hashes)
        draft.note(origin, "its hashes were not copied; fatwood.lock records a SHA-256 for each file instead");
}

}  // namespace fatwood
