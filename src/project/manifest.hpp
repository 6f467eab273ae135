#pragma once

#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "wire/environment.hpp"

namespace fatwood {

// Throughout, an empty string means "not given", and paths are as typed: relative to Manifest::folder().

struct TargetSpec {
    std::string runtime;
    std::string file;
    std::string arch, os, glibc, scala, java, cuda;
};

struct PythonIndex {
    std::string name, url;
    bool is_default = false;
    bool is_explicit = false;
};

struct PythonSpec {
    std::string version;
    std::string interpreter = "managed";  // or "cluster", or a path on the nodes
    Strings packages;
    Strings constraints;  // limit the versions of whatever the packages bring in, and bring in nothing themselves
    std::string project;
    Strings extras, groups;
    std::vector<PythonIndex> indexes;
    std::map<std::string, StringMap> sources;  // package to uv's keys: index, git, rev, url, path, ...
};

struct CondaSpec {
    Strings channels{"conda-forge"};
    Strings packages;
};

struct MavenSpec {
    Strings packages, repositories, exclude, jars;
};

struct InitSpec {
    std::string name;
    std::string script, run;  // exactly one is given
    std::string on = "all";
    int64_t timeout_seconds = 600;
    std::optional<Strings> inputs;
};

struct SecretSpec {
    std::string name;
    std::string variable, file;  // exactly one is given
};

struct Expectations {
    Strings imports, commands, libraries, classes;
};

// fatwood.toml, validated, with the chosen profile applied.
struct Manifest {
    fs::path path;  // absolute; empty where a command runs with no manifest
    std::string profile;

    TargetSpec target;
    std::optional<PythonSpec> python;
    CondaSpec conda;
    MavenSpec maven;
    Strings apt_packages;
    StringMap files;  // path in the environment to local file or folder
    std::vector<Variable> variables;
    std::vector<SecretSpec> secrets;
    std::vector<InitSpec> init_scripts;
    Expectations expect;
    Strings allowed_findings;
    StringMap spark;

    fs::path folder() const { return path.empty() ? fs::current_path() : path.parent_path(); }
    fs::path lock_path() const {
        return folder() / (profile.empty() ? "fatwood.lock" : "fatwood." + profile + ".lock");
    }
};

// The nearest fatwood.toml at or above `folder`.
std::optional<fs::path> find_manifest(const fs::path& folder);
Manifest read_manifest(const fs::path& path, const std::string& profile = "");
Manifest parse_manifest(std::string_view text, const fs::path& path, const std::string& profile = "");

}  // namespace fatwood
