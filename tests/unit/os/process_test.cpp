#include "os/process.hpp"

#include <csignal>
#include <thread>

#include "support.hpp"

namespace fatwood {
namespace {

using namespace std::chrono_literals;

TEST(Process, CarriesInputOutputAndStatus) {
    const std::string large(1 << 20, 'x');
    const Outcome outcome = run({.arguments = {"sh", "-c", "cat; echo oops >&2; exit 3"}, .input = large});
    EXPECT_EQ(outcome.output, large);
    EXPECT_EQ(outcome.errors, "oops\n");
    EXPECT_EQ(outcome.status, 3);
}

TEST(Process, TimeoutEndsTheWholeGroup) {
    const Outcome outcome = run({.arguments = {"sh", "-c", "sleep 600 & echo $!; wait"}, .timeout = 1s});
    EXPECT_TRUE(outcome.timed_out);
    const auto is_gone = [&] {
        const auto status = read_file_if_present(fmt::format("/proc/{}/stat", trim(outcome.output)));
        return !status || contains(*status, ") Z");
    };
    for (int i = 0; i < 500 && !is_gone(); ++i) std::this_thread::sleep_for(10ms);
    EXPECT_TRUE(is_gone());
}

TEST(Process, QuotedTextStaysText) {
    EXPECT_PROPERTY([](std::string text) {
        std::erase(text, '\0');
        RC_ASSERT(run({.arguments = {"sh", "-c", "printf %s " + shell_quote(text)}}).output == text);
    });
}

TEST(Process, MissingProgramIsNamed) {
    EXPECT_THAT(error_from([] { run({.arguments = {"no-such-program"}}); }), testing::HasSubstr("no-such-program"));
}

}  // namespace
}  // namespace fatwood
