#include <csignal>
#include <cstdio>

#include "agent/archive_start.hpp"
#include "agent/attached.hpp"
#include "agent/driver_python.hpp"
#include "agent/install.hpp"
#include "agent/probe/probe.hpp"
#include "agent/serve.hpp"
#include "agent/survey.hpp"
#include "setup/launcher.hpp"

namespace fatwood {
namespace {

class StandardError : public Reporter {
public:
    void warning(const std::string& message) override { fmt::print(stderr, "fatwood: warning: {}\n", message); }
};

// `description` is <folder>/environments/<id>.json, with the layers in <folder>/layers.
int assemble_from_folder(const fs::path& description) {
    StandardError reporter;
    const Environment environment = read_environment(description);
    LayerFolder layers(fs::absolute(description).parent_path().parent_path() / "layers");
    const Store store = Store::choose({}, reporter);
    const Assembled assembled = set_up(environment, {store, layers, reporter, Role::executor});
    fmt::print("{}\n", as_json(assembled.readiness).set("prefix", assembled.prefix.native()).dump());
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
