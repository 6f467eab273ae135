#include "agent/probe/checks.hpp"
#include "base/embedded.hpp"
#include "support.hpp"

namespace fatwood {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Probe : public InFolder {
protected:
    Site& site() {
        m_request.command_folders = {at("toolkits/*/bin")};
        m_request.library_folders = {at("toolkits/*/lib"), at("toolkits/*/lib/stubs")};
        m_variables.insert({{"PATH", at("bin").native() + ":/usr/bin:/bin"}, {"PYTHONPATH", at("modules")}});
        return m_site.emplace(m_request, m_variables, at("home"));
    }

    // A shared library, or without "-shared" a program.
    fs::path compile(const fs::path& name, const std::string& source, const Strings& options = {"-shared"}) const {
        const fs::path path = put(name, "");
        Command command{.arguments = {"cc", "-fPIC", "-x", "c", "-", "-x", "none", "-o", path}, .input = source};
        command.arguments.insert(command.arguments.end(), options.begin(), options.end());
        run_checked(command, "compile");
        return path;
    }

    Check import(const std::string& name) { return check_import(site(), python(), name); }

    static std::string python() {
        static const std::string k_python(
            trim(run_checked({.arguments = {"python3", "-c", "import sys; print(sys.executable)"}}, "find Python")));
        return k_python;
    }

    ProbeRequest m_request{.python_script = std::string(embedded_file("doctor/probe.py")),
                           .shell_script = std::string(embedded_file("doctor/start_up.sh"))};
    StringMap m_variables;
    std::optional<Site> m_site;
};

TEST_F(Probe, NamesTheLineThatPutsACommandOnTheLoginPath) {
    put("far away/bin/tool", "#!/bin/sh\n", 0755);
    put("home/.bash_profile", "echo hello\nmunge() {\n  PATH=\"$1:$PATH\"\n}\n. ~/.bashrc\n");
    put("home/.bashrc",
        "case $- in *i*) ;; *) return;; esac\n[ -z \"$PS1\" ] && return\n. ~/tool.sh\nPATH=$PATH:/later\n");
    put("home/tool.sh", "TOOL=\"$HOME/../far away\"\nif true; then\n  munge \"$TOOL/bin\"\nfi\n");
    const Check check = check_command(site(), "tool");
    EXPECT_EQ(check.state, CheckState::missing);
    EXPECT_THAT(check.elsewhere,
                ElementsAre(Lead{at("home/../far away/bin/tool"), "", at("home/tool.sh"), 3, "munge \"$TOOL/bin\""}));
}

TEST_F(Probe, KeepsWhatItLearnedBeforeAStartUpFileLeftTheShell) {
    put("x/tool", "#!/bin/sh\n", 0755);
    put("home/.profile", fmt::format("export PATH={}:$PATH\nexec true\n", at("x")));
    EXPECT_EQ(check_command(site(), "tool").elsewhere.at(0).line, 1);
}

TEST_F(Probe, PrefersTheNewestToolkitAndSaysWhatIsNotExecutable) {
    put("bin/tool", "#!/bin/sh\n");
    put("toolkits/t-9.2/bin/tool", "#!/bin/sh\n", 0755);
    put("toolkits/t-12.1/bin/tool", "#!/bin/sh\n", 0755);
    EXPECT_THAT(check_command(site(), "tool").elsewhere,
                ElementsAre(Lead{at("toolkits/t-12.1/bin/tool")}, Lead{at("toolkits/t-9.2/bin/tool")},
                            Lead{at("bin/tool"), "not executable"}));
}

TEST_F(Probe, SaysWhyACommandCouldNotStartAndNeverRunsIt) {
    put("bin/crlf", "#!/bin/sh\r\necho\r\n", 0755);
    put("bin/orphan", "#!/usr/bin/env no-such-shell\n", 0755);
    put("bin/script", fmt::format("#!/bin/sh\ntouch {}\n", at("ran")), 0755);
    std::string foreign = read_file(compile(
        "bin/program", fmt::format("int creat(); int main() {{ return creat(\"{}\", 0600); }}", at("ran")), {}));
    foreign[18] = foreign[18] == 21 ? 62 : 21;
    put("bin/foreign", foreign, 0755);
    compile("toolkits/a/lib/libpart.so", "int part;");
    compile("bin/needy", "extern int part; int main() { return part; }", {"-L", at("toolkits/a/lib"), "-lpart"});

    EXPECT_EQ(check_command(site(), "crlf").code, "script-line-endings");
    EXPECT_EQ(check_command(site(), "orphan").code, "command-not-found");
    EXPECT_EQ(check_command(site(), "foreign").code, "wrong-architecture");
    const Check needy = check_command(site(), "needy");
    EXPECT_EQ(needy.lacks, "libpart.so");
    EXPECT_THAT(needy.elsewhere, ElementsAre(Lead{at("toolkits/a/lib/libpart.so")}));
    EXPECT_EQ(check_command(site(), "script").state, CheckState::ok);
    EXPECT_EQ(check_command(site(), at("bin/program")).state, CheckState::ok);
    EXPECT_FALSE(fs::exists(at("ran")));
}

TEST_F(Probe, ReallyLoadsLibraries) {
    m_variables["LD_LIBRARY_PATH"] = at("lib");
    compile("lib/libgood.so.1", "int good;");
    compile("with space/libapart.so", "int good;");
    compile("lib/libunbound.so", "int absent(); int call() { return absent(); }");
    compile("lib/libcrash.so", "__attribute__((constructor)) void start() { __builtin_trap(); }");
    compile("toolkits/a/lib/libpart.so", "int part;");
    compile("lib/libneedy.so", "extern int part; int get() { return part; }",
            {"-shared", "-L", at("toolkits/a/lib"), "-lpart"});

    EXPECT_EQ(check_library(site(), "libgood.so.1").origin, at("lib/libgood.so.1"));
    EXPECT_EQ(check_library(site(), at("with space/libapart.so")).origin, at("with space/libapart.so"));
    EXPECT_THAT(check_library(site(), "libc.so.6").origin, HasSubstr("/libc.so.6"));
    EXPECT_THAT(check_library(site(), "libunbound.so").output, HasSubstr("undefined symbol: absent"));
    EXPECT_EQ(check_library(site(), "libcrash.so").state, CheckState::crashed);
    const Check needy = check_library(site(), "libneedy.so");
    EXPECT_EQ(needy.lacks, "libpart.so");
    EXPECT_THAT(needy.elsewhere, ElementsAre(Lead{at("toolkits/a/lib/libpart.so")}));
    EXPECT_THAT(check_library(site(), "libgood.so.2").elsewhere,
                ElementsAre(Lead{at("lib/libgood.so.1"), "another version"}));
}

TEST_F(Probe, FindsALibraryThroughAStartUpFileButNeverAStub) {
    compile("toolkits/a/lib/stubs/libdriver.so", "int a;");
    compile("x/libwanted.so", "int a;");
    put("home/.bashrc", fmt::format("\nexport LD_LIBRARY_PATH={}:{}\n", at("x"), at("toolkits/a/lib/stubs")));
    const Check wanted = check_library(site(), "libwanted.so");
    EXPECT_EQ(wanted.state, CheckState::missing);
    EXPECT_EQ(wanted.elsewhere.at(0).file, at("home/.bashrc"));
    EXPECT_EQ(wanted.elsewhere.at(0).line, 2);
    EXPECT_THAT(check_library(site(), "libdriver.so").elsewhere, ElementsAre());
}

TEST_F(Probe, ImportsWhateverTheModulePrintsOrStarts) {
    m_variables["PYTHONPATH"] = at("modules").native() + ":" + at("later").native();
    put("later/noisy.py", "");
    put("modules/noisy.py",
        "import threading, time\nprint('{\"state\"')\n__version__ = '1.2'\n"
        "threading.Thread(target=time.sleep, args=[600]).start()\n");
    EXPECT_EQ(
        import("noisy"),
        (Check{CheckKind::import, "noisy", CheckState::ok, "1.2", at("modules/noisy.py"), {at("later/noisy.py")}}));
    EXPECT_FALSE(fs::exists(at("modules/__pycache__")));
}

TEST_F(Probe, TellsAMissingModuleFromABrokenOne) {
    put("modules/needy.py", "import no_such_module\n");
    put("modules/quitter.py", "import os\nos._exit(0)\n");
    put("modules/native.py", "import ctypes\nctypes.CDLL('libpart.so')\n");
    compile("toolkits/a/lib/libpart.so", "int part;");
    EXPECT_EQ(import("no_such_module.part").state, CheckState::missing);
    EXPECT_EQ(import("needy").state, CheckState::broken);
    EXPECT_THAT(import("needy").output, Not(HasSubstr("importlib")));
    EXPECT_EQ(import("quitter").state, CheckState::broken);
    EXPECT_THAT(import("native").elsewhere, ElementsAre(Lead{at("toolkits/a/lib/libpart.so")}));
}

TEST_F(Probe, SaysWhereAnImportCrashedOrHung) {
    put("modules/crasher.py", "import ctypes\nctypes.string_at(0)\n");
    put("modules/sleeper.py", "import time\ntime.sleep(600)\n");
    const Check crasher = import("crasher");
    EXPECT_EQ(crasher.state, CheckState::crashed);
    EXPECT_THAT(crasher.output, HasSubstr("crasher.py\", line 2"));
    m_request.seconds = 4;
    const Check sleeper = import("sleeper");
    EXPECT_EQ(sleeper.state, CheckState::hung);
    EXPECT_THAT(sleeper.output, HasSubstr("sleeper.py\", line 2"));
}

TEST_F(Probe, FindsThePythonThatHasAMissingModule) {
    put("own/wanted.py", "");
    put("toolkits/conda/bin/python3", fmt::format("#!/bin/sh\nPYTHONPATH={} exec {} \"$@\"\n", at("own"), python()),
        0755);
    EXPECT_THAT(import("wanted").elsewhere, ElementsAre(Lead{at("toolkits/conda/bin/python3")}));
}

}  // namespace
}  // namespace fatwood
