#include "agent/install.hpp"

#include "os/process.hpp"
#include "support.hpp"

namespace fatwood {
namespace {

std::string text_of(const std::string& alphabet) {
    return *rc::gen::container<std::string>(rc::gen::elementOf(alphabet));
}

std::string after_sourcing_twice(const VariableChanges& changes, const StringMap& variables, const std::string& name) {
    const std::string script = fmt::format("set -eu\n{0}{0}printf %s \"${1}\"", as_shell(changes), name);
    return run_checked({.arguments = {"/bin/bash", "--norc", "-c", script}, .variables = variables}, "activate");
}

TEST(InstalledVariables, StayTextInAShell) {
    EXPECT_PROPERTY([] {
        const std::string value = "/" + text_of("a '\"$`\\\n*?[]();|&!~#{}");
        const StringMap values{{"MODE", value}};
        RC_ASSERT(after_sourcing_twice(changes_between({}, values, {}), {}, "MODE") == value);
        const VariableChanges list =
            changes_between({{"A_PATH", "/old"}}, {{"A_PATH", value + ":/old:/end" + value}}, {});
        RC_ASSERT(after_sourcing_twice(list, {{"A_PATH", "/aa/a"}}, "A_PATH") == value + ":/aa/a:/end" + value);
        RC_ASSERT(after_sourcing_twice(list, {}, "A_PATH") == value + ":/end" + value);
    });
}

TEST(InstalledVariables, KeepAnEntryThatOnlyTheInstallersPathHad) {
    const VariableChanges changes = changes_between({{"PATH", "/cuda:/bin"}}, {{"PATH", "/ours:/cuda:/cuda:/bin"}}, {});
    EXPECT_EQ(after_sourcing_twice(changes, {{"PATH", "/bin"}}, "PATH"), "/ours:/cuda:/bin");
}

TEST(InstalledVariables, AreTheEnvironmentsAndNotTheInstallers) {
    const StringMap same{{"LANG", "C.UTF-8"}, {"AWS_SECRET_ACCESS_KEY", "theirs"}, {"TOKEN", "hunter2"}};
    const Environment environment{.variables = {{"LANG", "C.UTF-8"}}, .secret_names = {"TOKEN"}};
    EXPECT_EQ(changes_between(same, same, environment).values, (StringMap{{"LANG", "C.UTF-8"}}));
}

}  // namespace
}  // namespace fatwood
