#include "spark/submit_line.hpp"

#include "spark/properties.hpp"
#include "support.hpp"

namespace fatwood {
namespace {

using testing::ElementsAre;

TEST(Properties, ReadsJavasForms) {
    const StringMap expected{{"a", "1"}, {"b", "2 3"}, {"c", "x,y"}, {"d e", "é\n"}, {"f", ""}};
    EXPECT_EQ(parse_properties("# note\\\n a   1 \r\n!x\nb = 2 3\nc:x,\\\n   y\nd\\ e \\u00e9\\n\n\nf"), expected);
}

TEST(Properties, AnyLineEndGivesTheSameSettings) {
    EXPECT_PROPERTY([](const std::vector<std::string>& values) {
        StringMap settings;
        for (const std::string& value : values) settings[fmt::format("k{}", settings.size())] = "<" + value + ">";
        const auto line_end = rc::gen::element<std::string>("\n", "\r", "\r\n");
        std::string text;
        for (const std::string& line : split_lines(format_properties(settings)))
            text += "# note\\" + *line_end + "k\\" + *line_end + "  " + line.substr(1) + *line_end;
        RC_ASSERT(parse_properties(text) == settings);
    });
}

TEST(Properties, SurviveWritingAndReading) {
    EXPECT_PROPERTY([](const std::string& key, const std::string& value) {
        const StringMap settings{{"k" + key, "<" + value + ">"}};
        RC_ASSERT(parse_properties(format_properties(settings)) == settings);
    });
}

using SubmitLines = InFolder;

TEST_F(SubmitLines, CommandLineBeatsManifestWhichBeatsDefaults) {
    put("spark-defaults.conf",
        "\xEF\xBB\xBF"
        "a defaults\r\nb defaults\r\nc defaults\r\nspark.master defaults\r\n");
    const SubmitLine line(
        {"--master=typed", "-c", "a=typed", "--conf", "spark.master=conf", "job.py", "--conf", "b=job's"},
        {{"a", "manifest"}, {"b", "manifest"}}, at(""));
    EXPECT_THAT((Strings{line.get("a"), line.get("b"), line.get("c"), line.get("spark.master")}),
                ElementsAre("typed", "manifest", "defaults", "typed"));
    EXPECT_THAT(line.application(), ElementsAre("job.py", "--conf", "b=job's"));
}

TEST_F(SubmitLines, APropertiesFileReplacesTheDefaults) {
    put("spark-defaults.conf", "a defaults\nb defaults\n");
    const std::string own = put("own.conf", "a own\n");
    EXPECT_EQ(SubmitLine({"--properties-file", own}, {}, at("")).properties(), "a=own\n");
    EXPECT_EQ(SubmitLine({"--load-spark-defaults", "--properties-file", own}, {}, at("")).properties(),
              "a=own\nb=defaults\n");
}

TEST_F(SubmitLines, AppendingKeepsTheUsersItemsAndOtherArguments) {
    SubmitLine line({"--verbose", "--jars", "old.jar", "--name", "--jars", "--jars", "a.jar,b.jar", "job.py", "--jars"},
                    {}, at(""));
    line.append("spark.jars", "ours.jar", ',');
    EXPECT_EQ(line.properties(), "spark.jars=a.jar,b.jar,ours.jar\n");
    EXPECT_THAT(line.arguments("p"),
                ElementsAre("--properties-file", "p", "--verbose", "--name", "--jars", "job.py", "--jars"));
}

}  // namespace
}  // namespace fatwood
