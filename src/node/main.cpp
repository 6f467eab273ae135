#include <csignal>
#include <cstdio>

#include "node/archive_start.hpp"
#include "node/attached.hpp"
#include "node/driver_python.hpp"
#include "node/install.hpp"
#include "node/launcher.hpp"
#include "node/probe/probe.hpp"
#include "node/serve.hpp"
#include "node/survey.hpp"

namespace fatwood {
namespace {

class StandardError : public Reporter {
public:
    void warning(const std::string& message) override { fmt::print(stderr, "fatwood: warning: {}\n", message); }
};

// `description` is <folder>/environments/<id>.json, with the layers in <folder>/layers.
int assemble_from_folder(const fs::path& description) {
    StandardError reporter;
    const Environment environment = environment_from_json(Json::parse(read_file(description), description.native()));
    LayerFolder layers(fs::absolute(description).parent_path().parent_path() / "layers");
    const Store store = Store::choose({}, reporter);
    const Assembled assembled = assemble(environment, {store, layers, reporter, Role::executor});
    fmt::print("{}\n", Json::object({{"prefix", assembled.prefix.native()},
                                     {"warm", assembled.was_warm},
                                     {"fetched_packages", assembled.fetched_packages},
                                     {"fetched_bytes", assembled.fetched_bytes}})
                           .dump());
    return 0;
}

int dispatch(const Strings& words) {
    if (is_in_archive()) start_from_archive(words);
    const std::string name = fs::path(words[0]).filename();
    if (name == "python" || name == "run") launch(words);
    if (name.starts_with(k_attached_prefix)) start_attached(words);
    if (name == k_driver_python) start_driver_python(words);
    std::signal(SIGPIPE, SIG_IGN);
    const std::string command = words.size() > 1 ? words[1] : "";
    if (command == "serve" && words.size() >= 5)
        serve(words[2], {words[3], words[4]}, words.size() > 5 && words[5] == "driver" ? Role::driver : Role::executor);
    if (command == "assemble" && words.size() == 3) return assemble_from_folder(words[2]);
    if (command == "install" && words.size() == 5) return install_for_all_users({words.begin() + 2, words.end()});
    if (command == "layers" && words.size() == 3) return print_layer_names(words[2]);
    if (command == "probe") return answer_probe();
    if (command == "attach") return answer_attach();
    if (command == "attach-late") return attach_late();
    if (command == "probe-session") return answer_session_probe();
    if (command == "survey") return answer_survey();
    throw Error("this program is run by fatwood and its Spark plugin").as_usage();
}

}  // namespace
}  // namespace fatwood

int main(int argc, char** argv) {
    try {
        return fatwood::dispatch({argv, argv + argc});
    } catch (const fatwood::Error& error) {
        fmt::print(stderr, "fatwood-node: {}\n", error.full_text());
        return error.exit_status;
    } catch (const std::exception& error) {
        fmt::print(stderr, "fatwood-node: {}\n", error.what());
        return 1;
    }
}
