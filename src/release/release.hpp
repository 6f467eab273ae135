#pragma once

#include "repository/repository.hpp"
#include "spark/submit_line.hpp"
#include "wire/environment.hpp"
#include "workspace/workspace.hpp"

namespace fatwood {

// Names below a repository's root.
struct PublishedFiles {
    std::string description, node, plugin, python_hook;
};

// Where a release lies, for nodes to read by themselves.
struct Place {
    std::string root;  // an absolute path or a Hadoop URI
    PublishedFiles files;
};

// What is known of a release before its environment is.
struct Terms {
    StringMap settings;  // the manifest's [spark]
    Expectations expect;
    std::vector<SecretSpec> secrets;
    std::chrono::seconds time_for_scripts{};
    fs::path manifest;  // empty where there is none
    std::optional<Place> place;
};

// An environment with its target, its terms and its layers. Nothing that uses one asks where it came from.
struct Release {
    Environment environment;
    Target target;
    Terms terms;
    // Builds or fetches the layers that this machine's cache lacks, and returns their lease.
    std::function<File()> gather;
    File lease;

    void require_layers_here() {
        if (!lease) lease = gather();
    }
};

struct Vetting {
    // Completes "...: the check found 1 error". Empty for no check.
    std::string outcome;
    // A job's own options, whose --packages are taken off the line and locked too.
    SubmitLine* line = nullptr;
    // Where this is set, the check is for its target.
    Workspace* against = nullptr;
};

// Where a command's release comes from: the project, or the address that --env names.
struct Origin {
    Workspace workspace;  // with the release's target
    Terms terms;
    std::function<Release(Workspace&, const Vetting&)> make;

    Release release(const Vetting& vetting) { return make(workspace, vetting); }
};

// `spark_options` are spark-submit's, which may hold a repository's connector or credentials.
Origin open_origin(Workspace& workspace, const Strings& spark_options);

// Locks, checks and builds the manifest's environment.
Release project_release(Workspace& workspace, const Vetting& vetting);

Access access_for(Workspace& workspace, const StringMap& settings, const Strings& spark_options);

}  // namespace fatwood
