#include "build/bytecode.hpp"

#include "os/process.hpp"
#include "support.hpp"

namespace fatwood {
namespace {

class Bytecode : public InFolder {
protected:
    std::string python(const std::string& code) const {
        return std::string(trim(run_checked({.arguments = {"python3", "-c", code}, .folder = at("")}, "run Python")));
    }

    LayerInput source(const std::string& name, std::string_view text) const {
        return input_from_disk(put(m_library + name, text), m_library + name);
    }

    // The bytecode of the last package, by the name of its module.
    StringMap compiled(std::vector<StagedPackage> packages) const {
        const TempDir scratch(at("scratch"));
        Reporter silent;
        add_bytecode(packages, *find_program("python3"), m_version, scratch.path(), silent);
        StringMap found;
        for (const LayerInput& file : packages.back().files) {
            if (!file.path.ends_with(".pyc")) continue;
            const ByteRange range = file.range.value();
            found[fs::path(file.path).stem().stem()] += read_file(file.source).substr(range.offset, range.size);
        }
        return found;
    }

    std::string m_version = python("import sys; print('%d.%d' % sys.version_info[:2])");
    std::string m_library = "lib/python" + m_version + "/";
    std::string m_pyc = m_library + "__pycache__/a.cpython-" + replace_all(m_version, ".", "") + ".pyc";
};

TEST_F(Bytecode, IsWhatPythonItselfWouldWriteAndSkipsWhatItMust) {
    LayerInput relocated = source("relocated.py", "x = 1");
    relocated.relocation = Relocation::text;
    const StringMap found = compiled({{{source("a.py", "x = 'text'"), source("broken.py", "def"), relocated}}});
    ASSERT_EQ(found.size(), 1U);
    python(fmt::format(
        "import py_compile as c; c.compile('{}a.py', invalidation_mode=c.PycInvalidationMode.UNCHECKED_HASH)",
        m_library));
    EXPECT_EQ(found.at("a").substr(0, 16), read_file(at(m_pyc)).substr(0, 16));

    put(m_pyc, found.at("a"));
    source("a.py", "x = 'not read'");
    EXPECT_EQ(python(fmt::format("import sys; sys.path[0] = '{}'; import a; print(a.x)", m_library)), "text");
}

TEST_F(Bytecode, DoesNotDependOnWhatIsBuiltWithIt) {
    const StagedPackage package{{source("a.py", "x = ['{', 'é', 'some words', 1 in {'p', 'q', 'r'}]")}};
    EXPECT_EQ(compiled({package}), compiled({{{source("b.py", "é = '{'")}}, package}));
}

TEST_F(Bytecode, EachModuleOfAPackageGetsItsOwn) {
    const StringMap found =
        compiled({{{source("a.py", "x = 'one'"), source("b.py", "def"), source("c.py", "x = 'two'")}}});
    EXPECT_EQ(found.at("a"), compiled({{{source("a.py", "x = 'one'")}}}).at("a"));
    EXPECT_EQ(found.at("c").substr(0, 4), found.at("a").substr(0, 4));
    EXPECT_TRUE(contains(found.at("c"), "two"));
    EXPECT_FALSE(found.contains("b"));
}

TEST_F(Bytecode, KeepsTheCodeOfAValidShippedFileButNotOfAStaleOne) {
    const LayerInput file = source("a.py", "x = 1");
    python(
        fmt::format("import py_compile as c; c.compile('{}a.py', dfile='shipped', "
                    "invalidation_mode=c.PycInvalidationMode.TIMESTAMP)",
                    m_library));
    const StagedPackage package{{file, input_from_disk(at(m_pyc), m_pyc)}};
    const std::string kept = compiled({package}).at("a");
    EXPECT_EQ(kept[4], 1);
    EXPECT_EQ(kept.substr(16), read_file(at(m_pyc)).substr(16));

    source("a.py", "x = 22");
    EXPECT_FALSE(contains(compiled({package}).at("a"), "shipped"));
}

}  // namespace
}  // namespace fatwood
