#include "project/manifest.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "project/field.hpp"
#include "project/presets.hpp"
#include "wire/expansion.hpp"

// Each read_* function lays one table over the manifest so far, which is all that applying a profile takes.
namespace fatwood {
namespace {

constexpr size_t k_largest_manifest = 1'000'000;
constexpr size_t k_most_profiles = 200;
constexpr size_t k_most_named_entries = 2'000;
constexpr int64_t k_longest_timeout_seconds = 7 * 24 * 3600;

// Such names become parts of file names.
bool is_plain_name(std::string_view name) {
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
    return !name.empty() && name.size() <= 64 && name[0] != '.' && name[0] != '-' &&
           std::ranges::all_of(name, is_plain);
}

constexpr const char* k_plain_name_hint = "use up to 64 letters, digits, '-', '_' and '.'";

std::string version_in(const Field& field, size_t fewest_parts, size_t most_parts, std::string_view example) {
    std::string version(trim(field.scalar()));
    const Strings parts = split(version, '.');
    const auto is_number = [](const std::string& part) { return parse_integer(part).value_or(-1) >= 0; };
    if (parts.size() < fewest_parts || parts.size() > most_parts || !std::ranges::all_of(parts, is_number)) {
        throw field.error(fmt::format("must be a version such as \"{}\", not '{}'", example, version));
    }
    return version;
}

template <typename Action>
auto at_line_of(const Field& field, Action&& action) {
    try {
        return action();
    } catch (const Error& error) {
        throw field.locate(error);
    }
}

void add_packages(Strings& packages, const Field& list) {
    std::set<std::string> seen(packages.begin(), packages.end());
    for (const Field& item : list.items()) {
        const std::string package = item.word();
        // A package manager would read it as an option.
        if (package.starts_with('-')) throw item.error(fmt::format("holds the option '{}', not a package", package));
        if (seen.insert(package).second) packages.push_back(package);
    }
}

// An entry replaces the one of its name where it stands, or else goes last.
template <typename Entry>
void put_by_name(std::vector<Entry>& entries, Entry entry, const Field& field) {
    const auto same = entry.name.empty() ? entries.end() : std::ranges::find(entries, entry.name, &Entry::name);
    (same == entries.end() ? entries.emplace_back() : *same) = std::move(entry);
    if (entries.size() > k_most_named_entries) {
        throw field.error(fmt::format("is past the limit of {} entries", k_most_named_entries));
    }
}

void read_target(Manifest& manifest, const Field& table) {
    TargetSpec& target = manifest.target;
    bool is_chosen = false;
    for (const Field& field : table.members({"runtime", "file", "arch", "os", "glibc", "scala", "java", "cuda"})) {
        const std::string& key = field.key();
        if (key == "runtime" || key == "file") {
            if (std::exchange(is_chosen, true)) throw table.error("has both runtime and file").with_hint("keep one");
            const std::string value = field.word();
            target.file = key == "file" ? value : "";
            target.runtime = key == "file" ? "" : at_line_of(field, [&] { return preset_target(value).name; });
        }
        if (key == "arch") target.arch = canonical_arch(field.one_of({"x86_64", "aarch64", "amd64", "arm64"}));
        if (key == "os") target.os = to_lower(field.word());
        if (key == "os" && !is_plain_name(target.os)) throw field.error("must be a name such as \"ubuntu-22.04\"");
        if (key == "glibc") target.glibc = version_in(field, 2, 2, "2.35");
        if (key == "scala") target.scala = version_prefix(version_in(field, 2, 3, "2.12"), 2);
        if (key == "scala" && target.scala != "2.12" && target.scala != "2.13") {
            throw field.error("must be \"2.12\" or \"2.13\"");
        }
        if (key == "java") target.java = java_feature_version(version_in(field, 1, 4, "17"));
        if (key == "cuda") target.cuda = version_prefix(version_in(field, 1, 3, "12.4"), 2);
    }
}

PythonIndex read_index(const Field& table) {
    PythonIndex index;
    for (const Field& field : table.members({"name", "url", "default", "explicit"})) {
        if (field.key() == "name") index.name = field.word();
        if (field.key() == "url") index.url = field.word();
        if (field.key() == "default") index.is_default = field.boolean();
        if (field.key() == "explicit") index.is_explicit = field.boolean();
    }
    if (index.url.empty()) throw table.error("needs a url");
    if (!index.name.empty() && !is_plain_name(index.name))
        throw table.error("has an unusable name").with_hint(k_plain_name_hint);
    if (index.is_explicit && index.name.empty()) throw table.error("needs a name, as it is explicit");
    return index;
}

StringMap read_source(const Field& table) {
    StringMap source;
    for (const Field& field :
         table.members({"index", "git", "url", "path", "rev", "tag", "branch", "subdirectory", "editable", "marker"})) {
        source[field.key()] = field.key() == "editable" ? (field.boolean() ? "true" : "false") : field.word();
    }
    if (source.count("index") + source.count("git") + source.count("url") + source.count("path") != 1) {
        throw table.error("needs exactly one of index, git, url and path");
    }
    if (source.count("rev") + source.count("tag") + source.count("branch") > source.count("git")) {
        throw table.error("may have one of rev, tag and branch, and only with git");
    }
    return source;
}

std::string read_interpreter(const Field& field) {
    const std::string value = field.word();
    if (value.starts_with('/')) return value;
    try {
        return field.one_of({"managed", "cluster"});
    } catch (Error& error) {
        throw error.with_detail("it is \"managed\", \"cluster\", or an absolute path on the nodes");
    }
}

void read_python(Manifest& manifest, const Field& table) {
    PythonSpec& python = manifest.python ? *manifest.python : manifest.python.emplace();
    for (const Field& field : table.members({"version", "interpreter", "packages", "constraints", "project", "extras",
                                             "groups", "index", "sources"})) {
        const std::string& key = field.key();
        if (key == "version") python.version = version_in(field, 2, 3, "3.11");
        if (key == "interpreter") python.interpreter = read_interpreter(field);
        if (key == "packages") add_packages(python.packages, field);
        if (key == "constraints") add_packages(python.constraints, field);
        if (key == "project") python.project = field.word();
        if (key == "extras") python.extras = field.words();
        if (key == "groups") python.groups = field.words();
        if (key == "index") {
            for (const Field& item : field.items()) put_by_name(python.indexes, read_index(item), item);
        }
        if (key == "sources") {
            for (const Field& source : field.members()) python.sources[source.key()] = read_source(source);
        }
    }
    if (python.project.empty() && !(python.extras.empty() && python.groups.empty())) {
        throw table.error("has extras or groups but no project").with_hint("add project = \".\"");
    }
}

void read_conda(Manifest& manifest, const Field& table) {
    for (const Field& field : table.members({"channels", "packages"})) {
        if (field.key() == "packages") add_packages(manifest.conda.packages, field);
        if (field.key() == "channels") add_packages(manifest.conda.channels = {}, field);
        if (manifest.conda.channels.empty()) throw field.error("needs a channel, such as \"conda-forge\"");
    }
}

void read_maven(Manifest& manifest, const Field& table) {
    for (const Field& field : table.members({"packages", "repositories", "exclude", "jars"})) {
        if (field.key() == "repositories") manifest.maven.repositories = field.words();
        if (field.key() == "exclude") manifest.maven.exclude = field.words();
        if (field.key() == "jars") add_packages(manifest.maven.jars, field);
        if (field.key() != "packages") continue;
        add_packages(manifest.maven.packages, field);
        for (const Field& item : field.items()) {
            const Strings parts = split(item.word(), ':');
            if (parts.size() >= 3 && parts.size() <= 4 && !contains(parts, "")) continue;
            // A BOM listed earlier may give the version.
            const bool is_versionless = parts.size() == 2 || (parts.size() == 4 && parts[2].empty());
            if (is_versionless && item.word() != manifest.maven.packages.front()) continue;
            throw item.error(fmt::format("holds '{}', which is no Maven coordinate", item.word()))
                .with_hint("write group:artifact:version or group:artifact:version:classifier");
        }
    }
}

void read_apt(Manifest& manifest, const Field& table) {
    for (const Field& field : table.members({"packages"})) add_packages(manifest.apt_packages, field);
}

std::string plain_path(std::string path) {
    if (path.starts_with("./")) path.erase(0, 2);
    if (path.size() > 1 && path.ends_with('/')) path.pop_back();
    return path;
}

void read_files(Manifest& manifest, const Field& table) {
    for (const auto& [key, field] : table.leaves()) {
        const std::string path = plain_path(key);
        if (!is_contained_path(path)) {
            throw field.error("is not a path inside the environment")
                .with_hint(
                    "the key is a relative path with no '..', such as \"lib/libfoo.so\"; the value is the local file");
        }
        manifest.files[path] = field.word();
    }
}

void check_variable_name(const Field& field) {
    if (!is_variable_name(field.key())) {
        throw field.error("is no name for a variable").with_hint("use letters, digits and '_', with no digit first");
    }
    if (field.key() == "FATWOOD_PREFIX") throw field.error("is set by fatwood itself");
}

void read_env(Manifest& manifest, const Field& table) {
    for (const Field& field : table.members()) {
        check_variable_name(field);
        const std::string& value = field.scalar();
        at_line_of(field, [&] { check_expansion_syntax(value); });
        put_by_name(manifest.variables, {field.key(), value}, field);
    }
}

void read_secrets(Manifest& manifest, const Field& table) {
    for (const Field& entry : table.members()) {
        check_variable_name(entry);
        if (entry.kind() != Toml::Kind::table) {
            throw entry.error("must say where the secret is read from, and never hold it")
                .with_hint(fmt::format("write {0} = {{ env = \"{0}\" }} or {0} = {{ file = \"path\" }}", entry.key()));
        }
        SecretSpec secret{.name = entry.key()};
        const std::vector<Field> fields = entry.members({"env", "file"});
        if (fields.size() != 1) throw entry.error("needs exactly one of env and file");
        (fields[0].key() == "env" ? secret.variable : secret.file) = fields[0].word();
        if (secret.file.empty() && !is_variable_name(secret.variable))
            throw fields[0].error("must be a variable's name, with no '$'");
        put_by_name(manifest.secrets, secret, entry);
    }
}

InitSpec read_init_script(const Field& table, size_t number) {
    InitSpec script;
    for (const Field& field : table.members({"name", "script", "run", "on", "timeout", "inputs"})) {
        if (field.key() == "name") script.name = field.word();
        if (field.key() == "script") script.script = field.word();
        if (field.key() == "run") script.run = field.text();
        if (field.key() == "on") script.on = field.one_of({"all", "executors", "driver"});
        if (field.key() == "inputs") {
            script.inputs.emplace();
            std::ranges::transform(field.words(), std::back_inserter(*script.inputs), plain_path);
        }
        if (field.key() == "timeout") script.timeout_seconds = field.integer();
        if (script.timeout_seconds < 1 || script.timeout_seconds > k_longest_timeout_seconds) {
            throw field.error(fmt::format("must be from 1 to {} seconds", k_longest_timeout_seconds));
        }
    }
    if (script.script.empty() == script.run.empty()) throw table.error("needs exactly one of script and run");
    if (script.name.empty()) {
        const std::string stem = fs::path(script.script).stem();
        script.name = is_plain_name(stem) ? stem : fmt::format("init-{}", number);
    }
    if (!is_plain_name(script.name))
        throw table.error(fmt::format("cannot be called '{}'", script.name)).with_hint(k_plain_name_hint);
    return script;
}

void read_init(Manifest& manifest, const Field& list) {
    std::set<std::string> names;
    for (const Field& table : list.items()) {
        const InitSpec script = read_init_script(table, manifest.init_scripts.size() + 1);
        if (!names.insert(script.name).second) {
            throw table.error(fmt::format("has two scripts called '{}'", script.name))
                .with_hint("give each its own name");
        }
        put_by_name(manifest.init_scripts, script, table);
    }
}

void read_expect(Manifest& manifest, const Field& table) {
    for (const Field& field : table.members({"imports", "commands", "libraries", "classes"})) {
        if (field.key() == "imports") manifest.expect.imports = field.words();
        if (field.key() == "commands") manifest.expect.commands = field.words();
        if (field.key() == "libraries") manifest.expect.libraries = field.words();
        if (field.key() == "classes") manifest.expect.classes = field.words();
    }
}

void read_check(Manifest& manifest, const Field& table) {
    for (const Field& field : table.members({"allow"})) manifest.allowed_findings = field.words();
}

void read_spark(Manifest& manifest, const Field& table) {
    std::set<std::string> names;
    for (const auto& [name, field] : table.leaves()) {
        if (!name.starts_with("spark.") || name.find_first_of(" \t\r\n=") != name.npos) {
            throw field.error("is no Spark setting")
                .with_hint("write the whole name, such as \"spark.executor.memory\"");
        }
        if (!names.insert(name).second) throw field.error("is set twice");
        manifest.spark[name] = field.setting();
    }
}

// Returns the [profile] table, where `table` may have one and does.
std::optional<Field> read_tables(Manifest& manifest, const Field& table, Strings known) {
    static const std::map<std::string, void (*)(Manifest&, const Field&)> k_readers{
        {"target", read_target}, {"python", read_python}, {"conda", read_conda}, {"maven", read_maven},
        {"apt", read_apt},       {"files", read_files},   {"env", read_env},     {"secrets", read_secrets},
        {"init", read_init},     {"expect", read_expect}, {"check", read_check}, {"spark", read_spark}};
    for (const auto& [name, reader] : k_readers) known.push_back(name);
    std::optional<Field> profiles;
    for (const Field& field : table.members(known)) {
        if (field.key() == "profile") {
            profiles = field;
        } else {
            k_readers.at(field.key())(manifest, field);
        }
    }
    for (const SecretSpec& secret : manifest.secrets) {
        if (std::ranges::count(manifest.variables, secret.name, &Variable::name) == 0) continue;
        throw table.locate(Error("{} is in both [env] and [secrets]", secret.name)).with_hint("keep one");
    }
    return profiles;
}

// Every profile is read, so that a slip in one is found before the day on which it is used.
Manifest with_profile(const Manifest& base, const std::vector<Field>& profiles, const std::string& origin) {
    if (profiles.size() > k_most_profiles)
        throw profiles.back().error(fmt::format("is past the limit of {} profiles", k_most_profiles));
    Manifest chosen = base;
    Strings names;
    for (const Field& profile : profiles) {
        if (!is_plain_name(profile.key())) throw profile.error("has an unusable name").with_hint(k_plain_name_hint);
        Manifest applied = base;
        read_tables(applied, profile, {});
        if (names.emplace_back(profile.key()) == base.profile) chosen = std::move(applied);
    }
    if (base.profile.empty() || contains(names, base.profile)) return chosen;
    const auto guess = nearest(base.profile, names);
    throw Error("there is no profile '{}'", base.profile)
        .at(origin)
        .with_hint(guess           ? fmt::format("did you mean '{}'?", *guess)
                   : names.empty() ? fmt::format("add a table such as [profile.{}.target]", base.profile)
                                   : "use one of: " + join(names, ", "))
        .as_usage();
}

}  // namespace

std::optional<fs::path> find_manifest(const fs::path& folder) {
    std::error_code unreadable;
    if (!fs::exists(folder / "fatwood.toml", unreadable)) {
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
            if (to_lower(entry.path().filename().native()) != "fatwood.toml" || !entry.exists(unreadable)) continue;
            throw Error("{} is not named in lower case", entry.path())
                .with_hint("rename it to fatwood.toml")
                .as_usage();
        }
    }
    for (fs::path place = fs::absolute(folder).lexically_normal();; place = place.parent_path()) {
        if (fs::is_regular_file(place / "fatwood.toml", unreadable)) return place / "fatwood.toml";
        if (!place.has_relative_path()) return std::nullopt;
    }
}

Manifest read_manifest(const fs::path& path, const std::string& profile) {
    return parse_manifest(read_text_file(path), path, profile);
}

Manifest parse_manifest(std::string_view text, const fs::path& path, const std::string& profile) {
    const std::string origin = shown_path(path);
    if (text.size() > k_largest_manifest) {
        throw Error("it is larger than the limit of {}", human_bytes(k_largest_manifest)).at(origin).as_usage();
    }
    const Toml root = parse_toml(text, origin);
    Manifest base{.path = path.empty() ? path : fs::absolute(path).lexically_normal(), .profile = profile};
    const std::optional<Field> profiles = read_tables(base, Field(root, origin), {"profile"});
    return with_profile(base, profiles ? profiles->members() : std::vector<Field>(), origin);
}

}  // namespace fatwood
