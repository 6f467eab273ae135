#include "export/archive.hpp"

#include "base/url.hpp"
#include "cli/export/folder.hpp"
#include "release/bundle.hpp"
#include "release/shareable.hpp"
#include "route/archive.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

const Parameter k_uri{"--uri", "Where you will copy that folder, for the settings (default: where it is)",
                      Takes::one_value};

std::string address_of(Invocation& call, const fs::path& folder) {
    const std::string uri = call.value(k_uri.name);
    if (with_public_addresses(uri) != uri) {
        throw Error("--uri holds a password or a token")
            .with_hint("leave credentials to the cluster's own settings")
            .as_usage();
    }
    std::string address =
        contains(uri, ":/") ? replace_all(uri, " ", "%20") : file_url(uri.empty() ? folder : fs::absolute(uri));
    // Spark decodes an address, and then splits its lists again.
    if (percent_decoded(address).find_first_of(",#") != std::string::npos) {
        throw Error("Spark cannot read files from {}, as it holds a comma or a #", percent_decoded(address))
            .with_hint("choose another folder, or say with --uri where you will copy it")
            .as_usage();
    }
    return address;
}

void warn_of_limits(Reporter& reporter, const Environment& environment) {
    if (!environment.secret_names.empty()) {
        reporter.warning("an archive holds no secrets: the driver and the executors need the variables " +
                         join(environment.secret_names, ", "));
    }
    if (!environment.jars.empty() && !environment.libraries.empty()) {
        reporter.warning("from an archive, shared libraries reach Python and tools, but not the native code of jars");
    }
}

int export_one_archive(Invocation& call) {
    Workspace& workspace = call.workspace;
    const fs::path folder = fs::absolute(export_folder(call, k_uri)).lexically_normal();
    const std::string address = address_of(call, folder);
    workspace.require_manifest();
    require_own_cpu(workspace.target().arch);
    Release release = shareable(project_release(workspace, {"nothing was exported"}), workspace);
    warn_of_limits(call.console, release.environment);
    const Strings files = export_archive(release, folder, workspace.cache());
    const StringMap settings = archive_settings(release, address);

    if (call.wants_json()) {
        call.console.print_json(
            Json::object({{"environment", release.environment.id().hex()}, {"files", files}, {"settings", settings}}));
        return 0;
    }
    const size_t jars = release.environment.jars.size();
    call.console.status(fmt::format("Wrote {} ({}){}. Give spark-submit these options:", files.back(),
                                    human_bytes(fs::file_size(files.back())),
                                    jars == 0 ? "" : " and " + counted(jars, "jar")));
    Strings options;
    for (const auto& [name, value] : settings) options.push_back("--conf " + shell_quote(name + "=" + value));
    call.console.print(join(options, " \\\n"));
    call.console.status(
        "In client mode, also unpack it into ./environment where you submit: the driver runs from there.");
    return 0;
}

const Registration k_archive({
    .name = "export archive",
    .summary = "Write one .tar.gz for plain spark-submit --archives, in place of conda-pack's",
    .examples = "fatwood export archive -o dist\nfatwood --profile prod export archive -o dist --uri s3://bucket/etl",
    .parameters = {k_export_folder, k_uri},
    .run = export_one_archive,
});

}  // namespace
}  // namespace fatwood
