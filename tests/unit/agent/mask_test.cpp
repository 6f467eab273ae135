#include "agent/probe/mask.hpp"

#include "support.hpp"

namespace fatwood {
namespace {

TEST(Mask, HidesASecretWhereverItAppears) {
    const Mask mask({{"COLOUR", "teal"}, {"API_TOKEN", "abcdefgh1"}, {"USE_AUTH", "true"}}, {"COLOUR"});
    EXPECT_EQ(mask.variable("COLOUR", "teal"), "********");
    EXPECT_EQ(mask.variable("OTHER", "x-abcdefgh1-teal"), "x-********-********");
    EXPECT_EQ(mask.text("that is true"), "that is true");
}

TEST(Mask, HidesWhatNoVariableHolds) {
    const Mask mask({}, {});
    EXPECT_EQ(mask.variable("X", "ghp_0123456789abcdefghijklmn"), "********");
    EXPECT_EQ(mask.text("https://ann:hunter2@proxy:3128/"), "https://proxy:3128/");
    EXPECT_EQ(mask.text("-Xmx1g -Dssl.keyStorePassword=hunter2 -Da=b"), "-Xmx1g -Dssl.keyStorePassword=******** -Da=b");
    EXPECT_EQ(mask.text("export PATH=/a:$PATH TOKEN='a b'; x"), "export PATH=/a:$PATH TOKEN='********'; x");
    EXPECT_EQ(mask.text("jdbc:x://h/db?user=a&password=b&ssl=true"), "jdbc:x://h/db?user=a&password=********&ssl=true");
    EXPECT_EQ(mask.text(R"({"client_secret": "a b", "id": 1} --password c d)"),
              R"({"client_secret": "********", "id": 1} --password ******** d)");
    EXPECT_EQ(mask.text("OPTS=--token=abc"), "OPTS=--token=********");
}

TEST(Mask, NoLineOfADeclaredSecretSurvives) {
    EXPECT_PROPERTY([](const std::string& before, const std::string& after) {
        const auto line = rc::gen::container<std::string>(12, rc::gen::inRange('a', 'z'));
        const std::string first = *line;
        const std::string second = *line;
        const Mask mask({{"S", first + "\n" + second}}, {"S"});
        RC_ASSERT(!contains(mask.text(before + second + after), second));
    });
}

}  // namespace
}  // namespace fatwood
