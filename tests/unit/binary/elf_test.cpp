#include "binary/elf.hpp"

#include "elf_builder.hpp"
#include "os/process.hpp"
#include "support.hpp"

namespace fatwood {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

const ElfFile k_sample{.machine = "x86_64",
                       .kind = ElfKind::library,
                       .soname = "libfoo.so.1",
                       .needed = {"libm.so.6", "libc.so.6"},
                       .runpath = {"$ORIGIN/../lib", "/opt/lib"},
                       .version_needs = {{"libc.so.6", {"GLIBC_2.2.5", "GLIBC_2.34"}}},
                       .version_definitions = {"FOO_1.0", "FOO_1.1"}};

using ElfTest = InFolder;

TEST_F(ElfTest, ReadsWhatTheLinkerWrites) {
    put("foo.c", "#include <stdio.h>\nint foo(void) { return puts(\"foo\"); }\n");
    put("foo.map", "FOO_1.2 { global: foo; };\n");
    put("main.c", "int foo(void);\nint main(void) { return foo(); }\n");
    const auto shell = [&](const std::string& line) {
        run_checked({.arguments = {"sh", "-c", line}, .folder = at("")}, "compile");
    };
    shell("cc -shared -fPIC foo.c -o libfoo.so -Wl,-soname,libfoo.so.1,--version-script=foo.map,-rpath,/a:/b");
    shell("cc main.c -o main -L. -lfoo '-Wl,--disable-new-dtags,-rpath,$ORIGIN' && cc -c main.c");
    shell("objcopy --only-keep-debug main main.debug");

    const ElfFile library = parse_elf(read_file(at("libfoo.so")));
    EXPECT_EQ(library.kind, ElfKind::library);
    EXPECT_EQ(library.soname, "libfoo.so.1");
    EXPECT_THAT(library.version_definitions, ElementsAre("FOO_1.2"));
    EXPECT_THAT(library.runpath, ElementsAre("/a", "/b"));

    const ElfFile program = parse_elf(read_file(at("main")));
    EXPECT_EQ(program.kind, ElfKind::program);
    EXPECT_THAT(program.interpreter, HasSubstr("ld-linux"));
    EXPECT_THAT(program.needed, ElementsAre("libfoo.so.1", "libc.so.6"));
    EXPECT_THAT(program.rpath, ElementsAre("$ORIGIN"));
    EXPECT_THAT(program.version_needs.at("libfoo.so.1"), Contains("FOO_1.2"));

    EXPECT_EQ(parse_elf(read_file(at("main.o"))).kind, ElfKind::other);
    EXPECT_THAT(parse_elf(read_file(at("main.debug"))).needed, ElementsAre());
}

TEST(Elf, ReadsBackAnyTables) {
    EXPECT_PROPERTY([] {
        const auto name = rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange('a', 'z')));
        const auto names = rc::gen::resize(8, rc::gen::container<Strings>(name));
        ElfFile file{.machine = "aarch64", .kind = ElfKind::library, .soname = *name, .needed = *names};
        (*rc::gen::arbitrary<bool>() ? file.rpath : file.runpath) = *names;
        for (const auto& library : file.needed) file.version_needs[library] = *rc::gen::nonEmpty(names);
        file.version_definitions = *names;
        RC_ASSERT(parse_elf(ElfBuilder::bytes_of(file)) == file);
    });
}

TEST(Elf, IgnoresRpathBesideRunpath) {
    ElfFile both = k_sample;
    both.rpath = {"/ignored"};
    EXPECT_EQ(parse_elf(ElfBuilder::bytes_of(both)), k_sample);
}

TEST(Elf, NamesTheCpuOfABigEndianFile) {
    std::string bytes = ElfBuilder::bytes_of(k_sample);
    bytes[EI_DATA] = ELFDATA2MSB;
    bytes.replace(16, 4, std::string{0, ET_DYN, 0, EM_S390});
    EXPECT_EQ(parse_elf(bytes), (ElfFile{.machine = "s390x", .kind = ElfKind::library}));
}

TEST(Elf, RefusesEveryTruncation) {
    const std::string bytes = ElfBuilder::bytes_of(k_sample);
    for (size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(parse_elf(bytes.substr(0, size)), Error) << size;
}

TEST(Elf, DamageIsAnErrorOrLeavesTheCpuAlone) {
    EXPECT_PROPERTY([](const std::vector<std::pair<uint16_t, char>>& changes) {
        std::string bytes = ElfBuilder::bytes_of(k_sample);
        for (const auto& [place, value] : changes) bytes[20 + place % (bytes.size() - 20)] = value;
        std::string machine;
        const std::string error = error_from([&] { machine = parse_elf(bytes).machine; });
        RC_ASSERT(machine == "x86_64" || error.starts_with("it"));
    });
}

TEST(Elf, RefusesEndlessNames) {
    ElfFile file = k_sample;
    file.needed.assign(100'001, "x");
    EXPECT_THAT(error_from([&] { parse_elf(ElfBuilder::bytes_of(file)); }), HasSubstr("over 100000 names"));
}

TEST(Elf, ComparesSymbolVersionsAsNumbers) {
    const Strings names{"GLIBC_2.9", "GLIBC_2.34", "GLIBC_PRIVATE", "GLIBCXX_3.4.30", "CXXABI_TM_1"};
    EXPECT_EQ(newest_symbol_version(names, "GLIBC"), "2.34");
    EXPECT_EQ(newest_symbol_version(names, "CXXABI"), "");
}

}  // namespace
}  // namespace fatwood
