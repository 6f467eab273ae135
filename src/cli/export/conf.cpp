#include "cli/command.hpp"
#include "export/publish.hpp"
#include "spark/properties.hpp"

namespace fatwood {
namespace {

const Parameter k_output{"-o,--output", "The folder for spark.properties and spark.json (default: standard output)",
                         Takes::one_value};

int export_conf(Invocation& call) {
    const fs::path folder = call.value(k_output.name);
    if (fs::exists(folder) && !fs::is_directory(folder))
        throw Error("{} is a file, and -o takes a folder", folder).as_usage();
    const StringMap settings = published_settings(call.workspace, call.forwarded);
    const std::string properties = format_properties(settings);
    Json result = settings;
    std::string text(trim(properties));
    if (!folder.empty()) {
        const Strings files{folder / "spark.properties", folder / "spark.json"};
        replace_file(files[0], properties);
        replace_file(files[1], result.pretty() + "\n");
        result = Json::object({{"files", files}});
        text = join(files, "\n");
    }
    if (call.wants_json()) {
        call.console.print_json(result);
    } else {
        call.console.print(text);
    }
    return 0;
}

const Registration k_conf({
    .name = "export conf",
    .summary = "Write the plain Spark settings that run a job in the environment that --env names",
    .examples = "fatwood --env \"$(fatwood publish hdfs:///apps/fatwood)\" export conf -o dist\n"
                "fatwood --env \"$ADDRESS\" --json export conf",
    .parameters = {k_output},
    .forwards = Forwards::unknown_options,
    .run = export_conf,
});

}  // namespace
}  // namespace fatwood
