#include "workspace/job_manifest.hpp"

#include "base/url.hpp"
#include "project/field.hpp"
#include "spark/submit_line.hpp"

namespace fatwood {
namespace {

// A job in shared storage, or on the nodes, lies beside none.
std::optional<fs::path> manifest_of(const std::string& job) {
    const fs::path file = without_file_scheme(job);
    std::error_code absent;
    if (!fs::is_regular_file(file, absent)) return std::nullopt;
    return find_manifest(fs::canonical(fs::absolute(file).parent_path()));
}

}  // namespace

Strings applications_in(const Strings& spark_arguments) {
    for (size_t i = 0; i < spark_arguments.size(); i += takes_next_word(spark_arguments[i]) ? 2 : 1) {
        if (!spark_arguments[i].starts_with('-')) return {spark_arguments[i]};
    }
    return {};
}

void choose_manifest_for(Workspace& workspace, const Strings& jobs) {
    if (!workspace.options().manifest.empty() || !workspace.options().published.empty()) return;
    std::optional<fs::path> chosen = find_manifest(fs::current_path());
    std::string owner = "the working folder";
    for (const std::string& job : jobs) {
        const std::optional<fs::path> own = manifest_of(job);
        if (!own || (chosen && fs::equivalent(own->parent_path(), chosen->parent_path()))) continue;
        if (chosen) {
            throw Error("two manifests could be meant: {} for {}, and {} for {}", shown_path(*chosen), owner,
                        shown_path(*own), job)
                .with_hint(fmt::format("choose before the command, with --manifest {} or --manifest {}",
                                       shell_quote(shown_path(*chosen)), shell_quote(shown_path(*own))))
                .as_usage();
        }
        chosen = own;
        owner = job;
        workspace.use_manifest(*own);
        workspace.reporter().status(fmt::format("using {}, the manifest of {}", shown_path(*own), job));
    }
}

}  // namespace fatwood
