#include "export/publish.hpp"

#include "cli/command.hpp"

namespace fatwood {
namespace {

int publish_environment(Invocation& call) {
    const auto [address, done] = publish(call.workspace, call.value("URI"), call.forwarded);
    call.console.status("copied " + done.summary());
    if (call.wants_json()) {
        call.console.print_json(Json::object({{"address", address.text()},
                                              {"environment", address.environment.hex()},
                                              {"layers", uint64_t{done.layers}},
                                              {"copied_layers", uint64_t{done.new_layers}},
                                              {"copied_bytes", done.new_layer_bytes}}));
    } else {
        call.console.print(address.text());
    }
    return 0;
}

const Registration k_publish({
    .name = "publish",
    .summary = "Put the environment in shared storage, and print its address; takes spark-submit's options",
    .examples = "fatwood publish hdfs:///apps/fatwood\n"
                "fatwood --locked publish s3a://bucket/fatwood --conf spark.hadoop.fs.s3a.endpoint.region=eu-west-1\n"
                "fatwood publish /media/usb/fatwood",
    .parameters = {{"URI", "A folder, or an address in a Hadoop file system", Takes::one_value, true}},
    .forwards = Forwards::unknown_options,
    .run = publish_environment,
});

}  // namespace
}  // namespace fatwood
