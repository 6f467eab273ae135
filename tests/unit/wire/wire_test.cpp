#include "support.hpp"
#include "wire/environment.hpp"
#include "wire/expansion.hpp"

namespace fatwood {
namespace {

using testing::HasSubstr;

TEST(Expansion, FollowsTheManifestsRules) {
    const StringMap variables{{"A", "$B`x`"}, {"EMPTY", ""}};
    EXPECT_EQ(expand_variables("${A}:$A/$$A}", variables), "$B`x`:$B`x`/$A}");
    EXPECT_EQ(expand_variables("${NO:-${EMPTY:-d}}${EMPTY}${A:-${NO}}", variables), "d$B`x`");
    EXPECT_THAT(error_from([&] { expand_variables("${NO}", variables); }), HasSubstr("NO is not set"));
    EXPECT_THAT(error_from([] { check_expansion_syntax("${A"); }), HasSubstr("not closed"));
    EXPECT_THAT(error_from([] { check_expansion_syntax("5$"); }), HasSubstr("write $$"));
}

TEST(Expansion, DoubledDollarsGiveAnyText) {
    EXPECT_PROPERTY(
        [](const std::string& text) { RC_ASSERT(expand_variables(replace_all(text, "$", "$$"), {}) == text); });
}

TEST(Expansion, RefusesAValueThatNoProgramCouldBeGiven) {
    const StringMap variables{{"A", std::string(70'000, 'x')}};
    EXPECT_EQ(expand_variables("$A", variables).size(), 70'000);
    EXPECT_THAT(error_from([&] { expand_variables("$A${B:-$A}", variables); }), HasSubstr("longer than the limit"));
}

TEST(Environments, SurviveTheWire) {
    const Environment environment{.arch = "x86_64",
                                  .layers = {{Digest::of("a"), "pypi:a", "1", 5}},
                                  .post_links = {{"a", "1", "0"}},
                                  .init_scripts = {{"all", "true"}, {.name = "none", .inputs = Strings()}},
                                  .variables = {{"B", "\"2\"\n"}, {"A", "1"}},
                                  .python = "bin/python3.11",
                                  .jars = {"jars/b.jar", "jars/a.jar"}};
    EXPECT_TRUE(decode<Environment>(encode(environment), "it") == environment);

    Environment edited = environment;
    edited.variables.pop_back();
    EXPECT_NE(edited.id(), environment.id());
    EXPECT_THAT(error_from([&] { decode<Environment>(as_json(edited).set("format", 2).dump(), "it"); }),
                HasSubstr("upgrade fatwood"));
    EXPECT_THAT(error_from([&] { decode<Environment>(replace_all(encode(edited), "\"jars\":", "\"x\":"), "it"); }),
                HasSubstr("it cannot be read: key 'jars' not found"));
}

}  // namespace
}  // namespace fatwood
