#include "source/pypi/pypi.hpp"

#include "source/addresses.hpp"
#include "source/pypi/answers.hpp"
#include "source/pypi/installed.hpp"
#include "source/pypi/requirement.hpp"
#include "source/pypi/stubs.hpp"
#include "source/pypi/uv.hpp"
#include "support.hpp"

namespace fatwood::pypi {
namespace {

using testing::ElementsAre;

TEST(Requirement, BecomesALineThatCanLieAnywhere) {
    const StringMap lines{
        {" Python_DateUtil ", "python-dateutil"},
        {"pyspark [sql] >= 3.5, < 4", "pyspark[sql]>=3.5,<4"},
        {"six;python_version<'3.12'", "six ; python_version<'3.12'"},
        {"a[x] @ git+ssh://git@host/a.git@v1 ; os_name == 'posix'",
         "a[x] @ git+ssh://git@host/a.git@v1 ; os_name == 'posix'"},
        {"https://user@host/a-1-py3-none-any.whl", "https://user@host/a-1-py3-none-any.whl"},
        {"./my libs/a[x]", "file:///nowhere/my%20libs/a[x]"},
        {"a @ ../a", "a @ file:///a"},
        {"a @ file:///x/%C3%A9", "a @ file:///x/%C3%A9"},
        {"a-1.0.tar.gz", "file:///nowhere/a-1.0.tar.gz"},
    };
    for (const auto& [typed, line] : lines) EXPECT_EQ(Requirement::parse(typed).line("/nowhere"), line);
}

TEST(Requirement, NeverBecomesAnOptionOrASecondLine) {
    EXPECT_PROPERTY([] {
        const auto pieces =
            rc::gen::element<std::string>("a", " ", "\n", "\r", "-", "--", "@", ";", "[", "]", "=", "/", "://");
        const std::string typed = join(*rc::gen::container<Strings>(pieces), "");
        std::string line;
        error_from([&] { line = Requirement::parse(typed).line("/nowhere"); });
        RC_ASSERT(!line.starts_with('-') && line.find_first_of("\r\n") == line.npos);
    });
}

TEST(Requirement, AnyPathSurvivesItsUrl) {
    EXPECT_PROPERTY(
        [](const std::string& name) { RC_ASSERT(percent_decoded(file_url("/" + name)) == "file:///" + name); });
}

TEST(Requirement, KeepsAnSshAccountButNoPassword) {
    EXPECT_EQ(public_text("git+ssh://git@host/a@v1"), "git+ssh://git@host/a@v1");
    EXPECT_EQ(public_text("git+ssh://git:word@host/a@v1"), "git+ssh://host/a@v1");
    EXPECT_EQ(public_text("git+https://token@host/a@v1"), "git+https://host/a@v1");
}

TEST(Uv, TheGlibcIsRoundedDownToOneThatItKnows) {
    for (const auto& [glibc, known] :
         StringMap{{"2.26", "17"}, {"2.30", "28"}, {"2.35", "35"}, {"2.41", "40"}, {"", "28"}}) {
        EXPECT_EQ(platform_of({.arch = "aarch64", .glibc = glibc}), "aarch64-manylinux_2_" + known);
    }
}

TEST(Annotations, GiveEdgesAndRequests) {
    auto annotations = parse_annotations(
        "a==1\n    # via\n    #   -c c.txt\n    #   -r my folder/r.in\n    #   b\n"
        "    # from http://index/simple\nb @ file:///b\n    # via c\n");
    EXPECT_TRUE(annotations["a"].requested);
    EXPECT_THAT(annotations["a"].wanted_by, ElementsAre("b"));
    EXPECT_EQ(annotations["a"].index, "http://index/simple");
    EXPECT_FALSE(annotations["b"].requested);
    EXPECT_THAT(annotations["b"].wanted_by, ElementsAre("c"));
}

TEST(Stubs, TheTargetsSparkBeatsCondas) {
    Stubs stubs = stubs_for({.spark = "3.3.2-vendor-1"}, {{"conda:pyspark", "Name: pyspark\nVersion: 3.3.0\n"},
                                                          {"conda:odd", "Name: odd\nVersion: unknown\n"}});
    EXPECT_EQ(stubs["pyspark"].version, "3.3.2");
    EXPECT_EQ(stubs["py4j"].version, "0.10.9.5");
    EXPECT_FALSE(stubs.contains("odd"));
}

using Installed = InFolder;

TEST_F(Installed, BothFormsOfShebangBecomeThePlaceholder) {
    const std::string info = "lib/python3.11/site-packages/a-1.dist-info/";
    put(info + "INSTALLER", "uv");
    put(info + "direct_url.json", "file:///here");
    put(info + "RECORD",
        "../../../bin/plain,sha256=x,9\na-1.dist-info/direct_url.json,sha256=y,12\n\"a,b.py\",sha256=z,1\n");
    put("bin/plain", "#!/here/python\ncode", 0755);
    put("bin/long", "#!/bin/sh\n'''exec' '/here/python' \"$0\" \"$@\"\n' '''\ncode", 0755);
    put("bin/shell", "#!/bin/sh\ncode", 0755);

    StringMap contents;
    for (const LayerInput& file : portable_files(at(""), "/here/python", "3.11")) contents[file.path] = file.content;

    const std::string script = "#!/@FATWOOD_PREFIX@/bin/python3.11\ncode";
    EXPECT_EQ(contents, (StringMap{{"bin/long", script},
                                   {"bin/plain", script},
                                   {"bin/shell", ""},
                                   {info + "INSTALLER", ""},
                                   {info + "RECORD", "../../../bin/plain,,\n\"a,b.py\",sha256=z,1\n"}}));
}

}  // namespace
}  // namespace fatwood::pypi
