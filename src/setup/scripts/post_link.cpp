#include "setup/scripts/post_link.hpp"

#include "os/process.hpp"
#include "setup/activation.hpp"

namespace fatwood {

void run_post_links(const std::vector<PostLink>& scripts, const fs::path& prefix, Reporter& reporter) {
    constexpr std::chrono::minutes k_timeout{10};
    if (scripts.empty()) return;
    StringMap variables = activate_packages(current_variables(), prefix);
    variables["PREFIX"] = prefix;
    for (const PostLink& script : scripts) {
        variables["PKG_NAME"] = script.package;
        variables["PKG_VERSION"] = script.version;
        variables["PKG_BUILDNUM"] = script.build_number;
        const std::string purpose = fmt::format("run the post-link script of {}", script.package);
        reporter.verbose("about to " + purpose);
        const fs::path path = prefix / "bin" / fmt::format(".{}-post-link.sh", script.package);
        try {
            run_checked({.arguments = {"bash", path}, .variables = variables, .folder = prefix, .timeout = k_timeout},
                        purpose);
        } catch (Error& error) {
            throw error.with_code("init-script-failed");
        }
    }
}

}  // namespace fatwood
