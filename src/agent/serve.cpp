#include "agent/serve.hpp"

#include <unistd.h>

#include "agent/channel.hpp"
#include "base/url.hpp"
#include "os/process.hpp"
#include "setup/launcher.hpp"
#include "setup/scripts/init_scripts.hpp"

namespace fatwood {
namespace {

[[noreturn]] void wait_for_ever() {
    while (true) pause();
}

SetUp context_for(const Environment& environment, const Store& store, Channel& channel, Role role) {
    // In local mode we inherit the driver's variables, and it may have run the executors' scripts with its own.
    const bool is_local =
        variable("FATWOOD_ENVIRONMENT") == environment.id().hex() && variable("FATWOOD_ROLE") == "local";
    SetUp context{store, channel, channel, is_local ? Role::local : role};
    for (const std::string& name : environment.secret_names) context.secrets[name] = channel.ask("secret " + name);
    if (!environment.init_scripts.empty()) context.host = channel.ask("host");
    context.on_script = [&channel](const ScriptRun& run) {
        channel.send_event("script", as_json(run));
        if (run.state == ScriptState::succeeded && !run.is_earlier)
            channel.note(fmt::format("ran the init script '{}' in {:.1f} s\n{}", run.script, run.seconds, run.output));
    };
    return context;
}

// Java resolves a native library's links before it loads it, so it must be able to spell the real path.
Store choose_store(const Environment& environment, StoreSettings settings, Channel& channel) {
    settings.path = percent_decoded(settings.path);
    Store store = Store::choose(settings, channel);
    if (environment.libraries.empty() || is_ascii(store.home().native()) || channel.ask("encoding") != k_ascii_encoding)
        return store;
    Store plain = Store::choose({fmt::format("/var/tmp/fatwood-{}", geteuid()), settings.limit}, channel);
    channel.warning(fmt::format("using the store {}: with no locale, Java cannot load native libraries from {}",
                                plain.home(), store.home()));
    return plain;
}

[[noreturn]] void set_up_and_hold(Channel& channel, const fs::path& launcher_folder, const StoreSettings& settings,
                                  Role role) {
    const Environment environment = decode<Environment>(channel.ask("environment"), "the environment");
    const Store store = choose_store(environment, settings, channel);
    // Tools that keep a cache under HOME would fail. YARN removes the container's folder with the container.
    if (variable("HOME") == k_yarn_home) setenv("HOME", fs::current_path().c_str(), 1);
    const Assembled assembled = set_up(environment, context_for(environment, store, channel, role));
    const File activation = install_launcher(launcher_folder, own_executable(), assembled);

    channel.send_event(
        "ready", as_json(assembled.readiness).set("role", name_of(role)).set("prefix", assembled.prefix.native()));
    channel.note(assembled.readiness.in_words());
    // Through the launcher folder's link, a JVM with no locale reaches a path that it cannot spell.
    const fs::path prefix = is_ascii(assembled.prefix.native()) ? assembled.prefix : "prefix";
    for (const std::string& jar : environment.jars) channel.tell(fmt::format("jar {}", prefix / jar));
    channel.tell("ready");
    wait_for_ever();
}

[[noreturn]] void fail(Channel& channel, const Error& error) {
    channel.send_event("failed", failure_event(error));
    channel.tell("failed " + Channel::on_one_line(error.full_text()));
    _exit(1);
}

}  // namespace

void serve(const fs::path& launcher_folder, const StoreSettings& settings, Role role) {
    Channel channel;
    // Locks end with the process and scripts with their keeper, so nothing needs to be undone.
    std::thread([&channel] {
        channel.wait_for_hang_up();
        _exit(0);
    }).detach();
    try {
        set_up_and_hold(channel, launcher_folder, settings, role);
    } catch (const Error& error) {
        fail(channel, error);
    } catch (const std::exception& error) {
        fail(channel, Error("{}", error.what()));
    }
}

}  // namespace fatwood
