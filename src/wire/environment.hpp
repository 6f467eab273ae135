#pragma once

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/json.hpp"

namespace fatwood {

enum class LayerKind { conda, pypi, maven, apt, files, fatwood };

struct LayerRef {
    Digest id;
    std::string package;  // its label, such as "pypi:numpy"
    std::string version;
    uint64_t size = 0;  // of its files, unpacked

    LayerKind kind() const;
    // A package's name, or the path of an entry of [files].
    std::string name() const { return split_once(package, ':').second; }

    bool operator==(const LayerRef&) const = default;
};

std::string layer_label(LayerKind kind, std::string_view name);
std::vector<LayerRef> of_kind(LayerKind kind, std::vector<LayerRef> layers);

// A conda package's bin/.NAME-post-link.sh.
struct PostLink {
    std::string package, version, build_number;

    bool operator==(const PostLink&) const = default;
};

struct InitScript {
    std::string name;
    std::string text;
    std::string on = "all";  // or "executors", "driver"
    int64_t timeout_seconds = 600;
    std::optional<Strings> inputs;  // keys of [files] and names of secrets; by default all, and the project's code

    bool operator==(const InitScript&) const = default;
};

struct Variable {
    std::string name;
    std::string value;  // expanded on the node

    bool operator==(const Variable&) const = default;
};

// All that a node needs to know to make an environment. Paths are relative to its prefix.
struct Environment {
    std::string arch;                // the CPU that its native code is for
    std::vector<LayerRef> layers;    // where two hold one path, the later wins
    std::vector<LayerRef> overlays;  // the user's own code and files, which lie on top
    std::vector<PostLink> post_links;
    std::vector<InitScript> init_scripts;
    std::vector<Variable> variables;  // in order: a value may use the ones before it
    Strings secret_names;

    std::string python;   // "bin/python3.11"; or, for the nodes' own, an absolute path or bare name; or empty
    Strings python_path;  // folders and jars to put on Python's path
    Strings jars;         // in class-path order
    Strings libraries;    // shared libraries to expose to JNI code and to apt packages' programs

    // Names the whole environment.
    Digest id() const;
    std::vector<LayerRef> all_layers() const;
    bool ships_python() const { return python.starts_with("bin/"); }

    bool operator==(const Environment&) const = default;
};

Environment read_environment(const fs::path& description);

}  // namespace fatwood
