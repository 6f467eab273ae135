#include "elf_builder.hpp"
#include "machine/system.hpp"
#include "made_layers.hpp"
#include "setup/libraries.hpp"
#include "setup/scripts/exports.hpp"
#include "setup/scripts/output.hpp"
#include "setup/set_up.hpp"
#include "wire/expansion.hpp"

namespace fatwood {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string text_of(const std::string& alphabet) {
    return *rc::gen::container<std::string>(rc::gen::elementOf(alphabet));
}

TEST(ScriptOutputs, KeepTheHeadAndTheTail) {
    ScriptOutput output({}, 4);
    output.append("12345678");
    EXPECT_EQ(output.text(), "12345678");
    for (int i = 0; i < 100; ++i) output.append("abcdefghij");
    EXPECT_EQ(output.text(), "1234\n[... " + human_bytes(1000) + " left out ...]\nghij");
}

TEST(ScriptOutputs, ShowNoPartOfASecretWhereverTheyAreCut) {
    EXPECT_PROPERTY([] {
        const std::string secret = "X" + text_of("XYZ");
        const std::string all = text_of("ab\n") + secret + text_of("ab\n") + secret + secret + text_of("ab\n");
        ScriptOutput output({{"TOKEN", secret}}, *rc::gen::inRange<size_t>(1, 200));
        const size_t step = *rc::gen::inRange<size_t>(1, 50);
        for (size_t at = 0; at < all.size(); at += step) {
            output.append(std::string_view(all).substr(at, step));
            RC_ASSERT(output.whole_lines().find_first_of("XYZ") == std::string::npos);
        }
        RC_ASSERT(output.text().find_first_of("XYZ") == std::string::npos);
    });
}

TEST(Exports, AreTakenLiterally) {
    EXPECT_THAT(parse_exports("A=\"$x\" `y` a=b<<c\r\n\n# note\nB<<END\none\n\nC=two\nEND\nD="),
                ElementsAre(Variable{"A", "\"$x\" `y` a=b<<c"}, Variable{"B", "one\n\nC=two"}, Variable{"D", ""}));
    EXPECT_THAT(error_from([] { parse_exports("A=1\nB<<END\nx"); }),
                HasSubstr("line 2 of $FATWOOD_ENV: the value of B"));
    EXPECT_THAT(error_from([] { parse_exports("A = 1"); }), HasSubstr("expected NAME=value"));
    EXPECT_THAT(error_from([] { parse_exports("FATWOOD_PREFIX=/"); }), HasSubstr("set by fatwood"));
    EXPECT_THAT(error_from([] { parse_exports("A=" + std::string(200'000, 'x')); }), HasSubstr("limit"));
}

TEST(Exports, ComeBackAsTheyWereWrittenAndKeepNoSecret) {
    EXPECT_PROPERTY([] {
        const std::string marks = "a$:{}'\"`\n/";
        const StringMap variables{{"FATWOOD_PREFIX", "/p"}, {"TOKEN", "Z" + text_of(marks)}, {"PATH", text_of(marks)}};
        const std::string value =
            fmt::format("{}/p{}:{}:{}", text_of(marks), variables.at("TOKEN"), variables.at("PATH"), text_of(marks));
        const Variable setting = as_setting({"PATH", value}, variables, {"TOKEN"});
        RC_ASSERT(expand_variables(setting.value, variables) == value);
        RC_ASSERT(!contains(setting.value, "Z"));
    });
}

TEST(Exports, FollowALaterJobsPrefixAndPath) {
    const Variable setting =
        as_setting({"PATH", "/old/tools:/old/bin:/bin"}, {{"FATWOOD_PREFIX", "/old"}, {"PATH", "/old/bin:/bin"}}, {});
    EXPECT_EQ(expand_variables(setting.value, {{"FATWOOD_PREFIX", "/new"}, {"PATH", "/new/bin:/usr/bin"}}),
              "/new/tools:/new/bin:/usr/bin");
}

class InitScripts : public WithLayers {
protected:
    Assembled make(const Environment& environment, Role role) {
        fatwood::SetUp context{m_store, m_layers, m_silence, role};
        context.on_script = [&](const ScriptRun& run) {
            if (run.state == ScriptState::succeeded && !run.is_earlier) m_ran.push_back(run.script);
        };
        return set_up(environment, context);
    }

    Store m_store{at("store")};
    Strings m_ran;
};

TEST_F(InitScripts, ADriverAndAnExecutorWithOneStoreShareARunUnlessTheyDiffer) {
    const Environment same{.init_scripts = {{"same", "true"}}};
    const Environment asking{.init_scripts = {{"asking", "echo ROLE=$FATWOOD_ROLE > $FATWOOD_ENV"}}};
    const Environment split{.init_scripts = {{"d", "true", "driver"}, {"e", "false || true", "executors"}}};
    const Assembled driver = make(asking, Role::driver);
    EXPECT_EQ(driver.variables.at("ROLE"), "driver");
    EXPECT_EQ(make(asking, Role::executor).variables.at("ROLE"), "executor");
    for (const Role role : {Role::driver, Role::executor, Role::executor}) make(same, role);
    for (const Role role : {Role::driver, Role::executor, Role::local}) make(split, role);
    EXPECT_THAT(m_ran, ElementsAre("asking", "asking", "same", "d", "e", "d", "e"));
}

TEST_F(InitScripts, ChangeAPackagesFileForTheirOwnEnvironmentOnly) {
    const LayerRef package = layer("package", {file("etc/conf", "shipped")});
    const Assembled before = make({.layers = {package}}, Role::executor);
    const Assembled changed = make(
        {.layers = {package}, .init_scripts = {{"edit", "printf +edit >> $FATWOOD_PREFIX/etc/conf"}}}, Role::executor);
    const Assembled after = make({.layers = {package}, .init_scripts = {{"other", "true"}}}, Role::executor);
    EXPECT_EQ(read_file(changed.prefix / "etc/conf"), "shipped+edit");
    EXPECT_EQ(read_file(before.prefix / "etc/conf"), "shipped");
    EXPECT_EQ(read_file(after.prefix / "etc/conf"), "shipped");
}

TEST_F(InitScripts, RunAgainForAnEditOfTheUsersCodeUnlessTheyNameTheirInputs) {
    for (const bool has_inputs : {false, true}) {
        m_ran.clear();
        InitScript script{"list", "ls $FATWOOD_PREFIX/site > $FATWOOD_PREFIX/seen 2>/dev/null; true"};
        if (has_inputs) script.inputs.emplace();
        for (const std::string name : {"old.py", "new.py"}) {
            const Assembled made =
                make({.overlays = {layer("pypi:own", {file("site/" + name, "")})}, .init_scripts = {script}},
                     Role::executor);
            EXPECT_THAT(list_folder(made.prefix / "site"), ElementsAre(made.prefix / "site" / name));
            EXPECT_EQ(read_file(made.prefix / "seen"), has_inputs ? "" : name + "\n");
        }
        EXPECT_EQ(m_ran.size(), has_inputs ? 1 : 2);
    }
}

TEST_F(InitScripts, FilesThatTheyDoNotReadAreExchangedOnlyWhereThatIsSafe) {
    const LayerRef package = layer("package", {file("etc/shipped", "package")});
    const auto with = [&](const std::string& path, const std::string& content) {
        return make({.layers = {package},
                     .overlays = {layer("files:etc", {file(path, content)})},
                     .init_scripts = {{.name = "count", .text = "true", .inputs = Strings()}}},
                    Role::executor);
    };
    const fs::path prefix = with("etc/sub/a", "1").prefix;
    EXPECT_EQ(with("etc/b", "2").prefix, prefix);
    EXPECT_THAT(list_folder(prefix / "etc"), ElementsAre(prefix / "etc/b", prefix / "etc/shipped"));
    EXPECT_EQ(read_file(with("etc/shipped", "own").prefix / "etc/shipped"), "own");
    EXPECT_EQ(m_ran.size(), 1);

    const Assembled running = with("etc/b", "3");
    EXPECT_EQ(read_file(running.prefix / "etc/shipped"), "package");
    EXPECT_EQ(read_file(with("etc/b", "4").prefix / "etc/b"), "4");
    EXPECT_EQ(read_file(running.prefix / "etc/b"), "3");
    EXPECT_EQ(m_ran.size(), 3);
}

TEST_F(InitScripts, AFileThatOneOfTheirProcessesKeepsWritingIsNoChange) {
    const Environment environment{
        .init_scripts = {{"agent", R"(exec 3> "$FATWOOD_PREFIX/log"; while [ -e "$FATWOOD_PREFIX/log" ]; do
                                        echo tick >&3; echo tick; sleep 0.02; done &)"}}};
    const fs::path log = make(environment, Role::executor).prefix / "log";
    const uint64_t size = fs::file_size(log);
    for (int tries = 0; tries < 1000 && fs::file_size(log) < size + 20; ++tries) usleep(10'000);
    EXPECT_GE(fs::file_size(log), size + 20);
    EXPECT_TRUE(make(environment, Role::executor).readiness.was_warm);
}

using LibraryLinks = InFolder;

TEST_F(LibraryLinks, LeaveOutWhatTheNodeHasUnlessItIsTooOld) {
    const auto library = [&](const std::string& path, ElfFile elf) {
        elf.machine = own_arch();
        elf.kind = ElfKind::library;
        put(path, ElfBuilder::bytes_of(elf));
    };
    Environment environment{.overlays = {{.package = "files:jni"}}, .libraries = {"jni/libown.so", "lib/libonly.so"}};
    library("env/jni/libown.so", {.version_needs = {{"libssl.so", {"V_1"}}, {"libold.so", {"V_2"}}}});
    library("node/libown.so", {});
    for (const std::string name : {"libssl.so", "libbehind.so", "libold.so", "libstdc++.so.6"}) {
        environment.libraries.push_back("lib/" + name);
        library("node/" + name, {.version_definitions = {"V_1"}});
        library("env/lib/" + name, {.version_definitions = {"V_1", "V_2"}});
    }
    library("env/lib/libold.so", {.version_needs = {{"libbehind.so", {"V_2"}}}});

    link_libraries(environment, at("env"), at("links"), {at("node")});
    Strings names;
    for (const fs::path& link : list_folder(at("links"))) names.push_back(link.filename());
    EXPECT_THAT(names, ElementsAre("libbehind.so", "libold.so", "libonly.so", "libown.so", "libstdc++.so.6"));
}

}  // namespace
}  // namespace fatwood
