#include "machine/target_file.hpp"

#include "elf_builder.hpp"
#include "support.hpp"

namespace fatwood {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using TargetFileTest = InFolder;

const Survey k_survey{.facts = {{"spark", "3.5.5"}},
                      .jar_names = {"b.jar", "a.jar"},
                      .jar_identities = {{"a.jar", "org:a:1.0:"}},
                      .python_packages = {{"numpy", "1.26.4"}},
                      .libraries = {{"libc.so.6", {"GLIBC_2.2.5"}}, {"libz.so.1", {}}},
                      .dpkg_status = "Package: apt\n",
                      .jdk_index = "jdk",
                      .class_path_index = "classes"};

Survey read_all(const fs::path& path) {
    const TargetFile file(path);
    return {file.facts(),     file.jar_names(),   file.jar_identities(), file.python_packages(),
            file.libraries(), file.dpkg_status(), file.jdk_index(),      file.class_path_index()};
}

TEST_F(TargetFileTest, ReadsBackWhatWasWritten) {
    EXPECT_PROPERTY([&](const std::string& status, const std::string& jdk, const std::string& classes) {
        Survey survey = k_survey;
        std::tie(survey.dpkg_status, survey.jdk_index, survey.class_path_index) = std::tie(status, jdk, classes);
        RC_ASSERT(read_all(put("t", format_target_file(survey))) == survey);
    });
}

TEST_F(TargetFileTest, NamesATruncatedFile) {
    const std::string bytes = format_target_file(k_survey);
    for (size_t size = 0; size < bytes.size(); ++size) {
        EXPECT_THAT(error_from([&] { TargetFile(put("prod.target", bytes.substr(0, size))); }),
                    HasSubstr("prod.target"));
    }
}

TEST_F(TargetFileTest, NeverReturnsADamagedSection) {
    const std::string bytes = format_target_file(k_survey);
    for (size_t place = bytes.find("}}\n") + 3; place < bytes.size(); ++place) {
        std::string damaged = bytes;
        damaged[place] ^= 1;
        Survey read;
        const std::string error = error_from([&] { read = read_all(put("t", damaged)); });
        EXPECT_TRUE(read == k_survey || contains(error, "is damaged")) << place << error;
    }
}

TEST_F(TargetFileTest, NamesWhatARepositoryDidToIt) {
    const std::string bytes = format_target_file(k_survey);
    const auto error_for = [&](const std::string& content) { return error_from([&] { read_all(put("t", content)); }); };
    EXPECT_THAT(error_for(replace_all(bytes, "\n", "\r\n")), HasSubstr(".gitattributes"));
    EXPECT_THAT(error_for("version https://git-lfs.example/spec/v1\noid sha256:00\n"), HasSubstr("git lfs pull"));
    EXPECT_THAT(error_for(replace_all(bytes, "target 1", "target 2")), HasSubstr("upgrade fatwood"));
    EXPECT_THAT(error_for("[target]\n"), HasSubstr("is not a target file"));
}

TEST(System, NamesDistributions) {
    EXPECT_EQ(os_from_release_file("ID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"22.04\"\n"), "ubuntu-22.04");
    EXPECT_EQ(os_from_release_file("ID=\"rocky\"\nVERSION_ID=\"9.4\"\n"), "rocky-9");
    EXPECT_EQ(os_from_release_file("ID=arch\n"), "arch");
}

TEST_F(TargetFileTest, ListsOnlyLibrariesThatThisMachineCanLoad) {
    const auto library = [](const std::string& machine, const std::string& version) {
        return ElfBuilder::bytes_of({.machine = machine, .kind = ElfKind::library, .version_definitions = {version}});
    };
    put("first/liba.so.1", library(own_arch() == "x86_64" ? "aarch64" : "x86_64", "FOREIGN_1"));
    put("first/libb.so.1", library(own_arch(), "B_2"));
    put("first/libc.so", "GROUP ( libc.so.6 )");
    put("second/liba.so.1", library(own_arch(), "A_1"));
    put("second/libb.so.1", library(own_arch(), "B_1"));
    EXPECT_THAT(list_libraries({at("first"), at("second")}),
                ElementsAre(Pair("liba.so.1", Strings{"A_1"}), Pair("libb.so.1", Strings{"B_2"})));
}

}  // namespace
}  // namespace fatwood
