#include <sys/stat.h>

#include "made_layers.hpp"
#include "os/parallel.hpp"
#include "setup/launcher.hpp"
#include "setup/set_up.hpp"
#include "store/upkeep.hpp"
#include "store/verify.hpp"

namespace fatwood {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

// Spoils the first few reads, as a bad link would.
struct FlakySource : LayerFolder {
    using LayerFolder::LayerFolder;
    void read(const Digest& id, uint64_t offset, std::span<char> buffer) override {
        LayerFolder::read(id, offset, buffer);
        if (buffer.size() > 1000 && spoiled_reads-- > 0) buffer[buffer.size() / 2] ^= 1;
    }
    void replace(const Digest& /*id*/) override { ++replacements; }
    std::atomic<int> spoiled_reads = 0, replacements = 0;
};

class Stores : public WithLayers {
protected:
    Assembled make(const Environment& environment) { return set_up(environment, {m_store, m_layers, m_silence}); }

    static void overwrite(const fs::path& path, std::string_view content) {
        chmod(path.c_str(), 0644);
        write_file(path, content);
    }

    Store m_store{at("store")};
    const LayerRef m_base =
        layer("base", {file("lib/large", noise(k_frame_size + 9)),
                       file("lib/empty", ""),
                       file("bin/tool", "tool", EntryKind::executable),
                       symlink_to("tool", "bin/alias"),
                       {"etc/where", EntryKind::file, {}, "at /OLD/lib", Relocation::text, "/OLD"}});
    const LayerRef m_extra = layer("extra", {file("lib/extra", "extra"), file("lib/twin", "tool")});
};

TEST_F(Stores, SecondUseFetchesNothingAndAnAddedLayerComesAlone) {
    const Assembled first = make({.layers = {m_base}});
    EXPECT_EQ(read_file(first.prefix / "etc/where"), fmt::format("at {}/lib", first.prefix));
    EXPECT_EQ(read_file(first.prefix / "bin/alias"), "tool");
    EXPECT_TRUE(make({.layers = {m_base}}).readiness.was_warm);

    const Assembled second = make({.layers = {m_base, m_extra}});
    EXPECT_THAT(second.readiness.fetched_packages, ElementsAre("extra"));
    EXPECT_TRUE(fs::equivalent(first.prefix / "lib/large", second.prefix / "lib/large"));
    EXPECT_EQ(fs::status(second.prefix / "lib/twin").permissions() & fs::perms::owner_exec, fs::perms::none);
}

TEST_F(Stores, AFileThatTwoLayersHoldIsStoredOnce) {
    const Assembled made = make({.layers = {m_extra, layer("copy", {file("other", "extra")})}});
    EXPECT_TRUE(fs::equivalent(made.prefix / "lib/extra", made.prefix / "other"));
    EXPECT_THAT(made.readiness.fetched_packages, ElementsAre("extra"));
}

TEST_F(Stores, RacersUnpackEachLayerOnce) {
    std::atomic<size_t> fetched = 0;
    parallel_for(
        8,
        [&](size_t i) {
            fetched += make({.layers = i % 2 == 0 ? std::vector{m_base, m_extra} : std::vector{m_extra, m_base}})
                           .readiness.fetched_packages.size();
        },
        8);
    EXPECT_EQ(fetched, 2);
}

TEST_F(Stores, HealsWhateverACleanerDeletes) {
    for (const bool in_use : {false, true}) {
        for (const char* victim : {"v1/objects", "v1/layers", "v1/trees", "v1/boot", "v1/locks", "v1"}) {
            remove_tree(at("store"));
            m_store = Store(at("store"));
            std::optional<Assembled> running = make({.layers = {m_base}});
            const fs::path prefix = running->prefix;
            if (!in_use) running.reset();
            for (const char* folder : {".", "etc"}) chmod((prefix / folder).c_str(), 0755);
            remove_tree(prefix / "lib");
            remove_tree(prefix / "etc/where");
            remove_tree(at("store") / victim);
            m_store = Store(at("store"));
            const Assembled healed = make({.layers = {m_base}});
            EXPECT_THAT(damaged_packages(m_store, healed.trees[0].paths()), IsEmpty()) << victim;
        }
    }
}

TEST_F(Stores, SeesADeletionThoughTheCleanerSetsTheFoldersTimeBack) {
    for (const char* victim : {"lib/large", "bin/alias", "etc"}) {
        const fs::path path = make({.layers = {m_base}}).prefix / victim;
        const auto before = fs::last_write_time(path.parent_path());
        fs::permissions(path.parent_path(), fs::perms::owner_write, fs::perm_options::add);
        remove_tree(path);
        fs::permissions(path.parent_path(), fs::perms::owner_write, fs::perm_options::remove);
        fs::last_write_time(path.parent_path(), before - std::chrono::hours(1));
        EXPECT_FALSE(make({.layers = {m_base}}).readiness.was_warm) << victim;
        EXPECT_TRUE(fs::exists(path)) << victim;
    }
}

// What a job can do to its tree, as root or after a chmod.
const std::vector<std::function<void(const fs::path&)>> k_writes{
    [](const fs::path& prefix) { File::open(prefix / "lib/extra", O_WRONLY | O_APPEND).write("more"); },
    [](const fs::path& prefix) { File::open(prefix / "lib/extra", O_WRONLY).write("EXTRA"); },
    [](const fs::path& prefix) { File::open(prefix / "lib/empty", O_WRONLY).write("no longer"); },
    [](const fs::path& prefix) { File::open(prefix / "etc/where", O_WRONLY).write("AT"); },
    [](const fs::path& prefix) { write_file(prefix / "lib/new", "new"); },
    [](const fs::path& prefix) { fs::create_directories(prefix / "new/folder"); },
    [](const fs::path& prefix) { replace_file(prefix / "lib/__pycache__/cached.nbi", "cached"); },
    [](const fs::path& prefix) { fs::rename(prefix / "lib/twin", prefix / "lib/extra"); },
    [](const fs::path& prefix) { fs::remove(prefix / "bin/alias"); },
};

// Everything in it, with the prefix taken out.
StringMap contents_of(const fs::path& prefix) {
    StringMap contents;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(prefix)) {
        if (entry.path().filename() == "__pycache__") continue;
        contents[entry.path().lexically_relative(prefix)] = fmt::format(
            "{:o} {}", static_cast<int>(entry.status().permissions()),
            entry.is_regular_file() ? replace_all(read_file(entry), prefix.native(), "PREFIX") : std::string());
    }
    return contents;
}

void write_as_a_job(const fs::path& prefix, size_t kind) {
    std::vector<fs::path> opened;
    for (const char* path : {".", "bin", "lib", "lib/extra", "lib/empty", "etc/where"}) {
        if (access((prefix / path).c_str(), W_OK) != 0 && fs::exists(prefix / path)) opened.push_back(prefix / path);
    }
    for (const fs::path& path : opened) fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
    if (fs::exists(prefix / "lib/twin")) k_writes.at(kind)(prefix);
}

TEST_F(Stores, JobsDoNotMeetWhateverTheyWriteAndWhoeverIsStillRunning) {
    const LayerRef small =
        layer("small", {file("lib/empty", ""),
                        symlink_to("../lib/twin", "bin/alias"),
                        {"etc/where", EntryKind::file, {}, "at /OLD/lib", Relocation::text, "/OLD"}});
    const std::vector<Environment> environments{
        {.layers = {small, m_extra}},
        {.layers = {m_extra, small}},
        {.layers = {small, m_extra}, .overlays = {layer("pypi:own", {file("lib/own.py", "own")})}},
        {.layers = {small, m_extra}, .init_scripts = {{"add", "echo made > $FATWOOD_PREFIX/made"}}}};
    std::vector<StringMap> expected;
    const Store empty(at("empty"));
    for (const Environment& environment : environments)
        expected.push_back(contents_of(set_up(environment, {empty, m_layers, m_silence}).prefix));

    std::mt19937 random(12);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same steps each time
    std::vector<Assembled> running;
    for (int step = 0; step < 300; ++step) {
        const size_t chosen = random() % environments.size();
        running.push_back(make(environments[chosen]));
        ASSERT_EQ(contents_of(running.back().prefix), expected[chosen]) << "step " << step;
        if (random() % 2 == 0) write_as_a_job(running.back().prefix, random() % k_writes.size());
        std::erase_if(running, [&](const Assembled&) { return random() % 3 > 0; });
    }
}

TEST_F(Stores, ATreeIsReadOnlyAndPythonsBytecodeIsNoChangeToIt) {
    const Environment environment{.layers = {m_extra, layer("code", {file("lib/__pycache__/a.cpython-311.pyc", "")})}};
    const Assembled running = make(environment);
    for (const char* path : {".", "lib", "lib/extra"})
        EXPECT_EQ(fs::status(running.prefix / path).permissions() & fs::perms::owner_write, fs::perms::none) << path;
    write_file(running.prefix / "lib/__pycache__/b.cpython-311.opt-1.pyc", "compiled");
    EXPECT_TRUE(make(environment).readiness.was_warm);
}

TEST_F(Stores, ALeasedTreeIsLeftAloneThoughItsRepairFails) {
    const Assembled running = make({.layers = {m_base, m_extra}});
    overwrite(running.prefix / "lib/extra", "EXTRA");
    const std::string saved = read_file(path_of(m_extra));
    fs::remove(path_of(m_extra));
    for (int attempt = 0; attempt < 2; ++attempt) {
        LayerFolder layers(at("layers"));
        EXPECT_THROW(set_up({.layers = {m_base, m_extra}}, {m_store, layers, m_silence}), Error);
        EXPECT_EQ(read_file(running.prefix / "bin/alias"), "tool");
    }
    write_file(path_of(m_extra), saved);
    EXPECT_EQ(read_file(make({.layers = {m_base, m_extra}}).prefix / "lib/extra"), "extra");
    EXPECT_EQ(read_file(running.prefix / "lib/extra"), "EXTRA");
}

TEST_F(Stores, AReplacedSourceLosesItsBytecode) {
    const LayerRef package =
        layer("p", {file("a.py", "old"), file("b.py", ""), file("__pycache__/a.cpython-311.pyc", "old"),
                    file("__pycache__/b.cpython-311.pyc", "")});
    const fs::path prefix =
        make({.layers = {package}, .overlays = {layer("files:a.py", {file("a.py", "new")})}}).prefix;
    EXPECT_THAT(list_folder(prefix / "__pycache__"), ElementsAre(prefix / "__pycache__/b.cpython-311.pyc"));
}

TEST_F(Stores, TrustsNothingFromBeforeARestart) {
    const fs::path prefix = make({.layers = {m_base, m_extra}}).prefix;
    // Power loss leaves names whose bytes never reached the disk.
    overwrite(prefix / "lib/extra", std::string(5, '\0'));
    overwrite(prefix / "etc/where", "");
    write_file(m_store.boot_marker(), "an earlier boot");

    const Assembled after = make({.layers = {m_base, m_extra}});
    EXPECT_THAT(after.readiness.fetched_packages, ElementsAre("extra"));
    EXPECT_THAT(damaged_packages(m_store, after.trees[0].paths()), IsEmpty());
}

TEST_F(Stores, VerifyNamesDamageAndTheNextUseRepairsIt) {
    const Assembled running = make({.layers = {m_base, m_extra}});
    EXPECT_THAT(verify_store(m_store), IsEmpty());
    overwrite(running.prefix / "lib/extra", "EXTRA");
    overwrite(running.prefix / "etc/where", "elsewhere");
    EXPECT_THAT(verify_store(m_store), UnorderedElementsAre("base", "extra"));

    const Assembled next = make({.layers = {m_base, m_extra}});
    EXPECT_THAT(next.readiness.fetched_packages, ElementsAre("extra"));
    EXPECT_EQ(read_file(next.prefix / "lib/extra"), "extra");
    EXPECT_THAT(verify_store(m_store), IsEmpty());
}

TEST_F(Stores, DamageOnTheWayIsFetchedAgain) {
    const auto replacements_after = [&](int spoiled_reads) {
        FlakySource source(at("layers"));
        source.spoiled_reads = spoiled_reads;
        const Store store(at(fmt::format("store-{}", spoiled_reads)));
        const Assembled made = set_up({.layers = {m_base}}, {store, source, m_silence});
        EXPECT_THAT(damaged_packages(store, made.trees[0].paths()), IsEmpty());
        return source.replacements.load();
    };
    EXPECT_EQ(replacements_after(1), 0);
    EXPECT_EQ(replacements_after(3), 1);
    EXPECT_THAT(error_from([&] { replacements_after(1000); }), testing::StartsWith("base: the layer"));
}

TEST_F(Stores, KeepsUnderItsLimitByDroppingTheLeastRecentlyUsed) {
    m_store = Store(at("store"), 2'500'000);
    const auto environment = [&](int seed) {
        return Environment{.layers = {layer("p", {file("f", noise(1'000'000, seed))})}};
    };
    const auto use = [&](int seed, int hours_ago) {
        const Assembled made = make(environment(seed));
        fs::last_write_time(made.trees[0].paths().record,
                            fs::file_time_type::clock::now() - std::chrono::hours(hours_ago));
        return made.prefix;
    };
    const fs::path newer = use(1, 1);
    const fs::path older = use(2, 2);
    const Assembled running = make(environment(3));
    EXPECT_TRUE(fs::exists(newer));
    EXPECT_FALSE(fs::exists(older));

    EXPECT_EQ(prune_store(m_store, {.limit = 0}, Waiting::wait).trees, 1);
    EXPECT_THAT(damaged_packages(m_store, running.trees[0].paths()), IsEmpty());
    EXPECT_THAT(make(environment(1)).readiness.fetched_packages, ElementsAre("p"));
}

TEST_F(Stores, PostLinkScriptsRunOnceAndReachNoOtherEnvironment) {
    const LayerRef script =
        layer("hook", {file("bin/.hook-post-link.sh", "echo \" $PKG_NAME-$PKG_BUILDNUM\" >> $PREFIX/lib/extra")});
    const Environment scripted{.layers = {m_extra, script}, .post_links = {{"hook", "1", "7"}}};
    const Assembled plain = make({.layers = {m_extra}});
    make(scripted);
    EXPECT_EQ(read_file(make(scripted).prefix / "lib/extra"), "extra hook-7\n");
    EXPECT_EQ(read_file(plain.prefix / "lib/extra"), "extra");

    const Environment failing{.layers = {layer("bad", {file("bin/.bad-post-link.sh", "echo broken >&2; exit 4")})},
                              .post_links = {{"bad"}}};
    for (int attempt = 0; attempt < 2; ++attempt)
        EXPECT_THAT(error_from([&] { make(failing); }), HasSubstr("status 4\n  broken"));
}

TEST_F(Stores, ActivatesPackagesThenTheManifest) {
    const LayerRef package =
        layer("p", {file("etc/conda/env_vars.d/a.json", R"({"FROM_JSON": "j"})"),
                    file("etc/conda/activate.d/b.sh", "echo noise; export FROM_SCRIPT=\"$FROM_JSON\ns\"")});
    const Assembled made = make({.layers = {package}, .variables = {{"OWN", "${FROM_SCRIPT}:${FATWOOD_PREFIX}"}}});
    EXPECT_EQ(made.variables.at("OWN"), "j\ns:" + made.prefix.native());
    EXPECT_THAT(made.variables.at("PATH"), testing::StartsWith(made.prefix / "bin:"));
}

TEST_F(Stores, RefusesUnsafePlaces) {
    fs::create_directory_symlink(at("store"), at("link"));
    EXPECT_THAT(error_from([&] { return Store(at("link")); }), HasSubstr("is a symlink"));
    EXPECT_THAT(error_from([&] { return Store(at(std::string(230, 'x'))); }), HasSubstr("too long"));
    EXPECT_THAT(error_from([&] { return Store(at("a:b")); }), HasSubstr("colon"));
    EXPECT_EQ(fs::status(m_store.home()).permissions(), fs::perms::owner_all);
}

TEST_F(Stores, AFolderThatOthersShareKeepsItsMode) {
    for (const mode_t mode : {01777, 0770, 0755}) {
        const fs::path folder = at(std::to_string(mode));
        fs::create_directory(folder);
        chmod(folder.c_str(), mode);
        const Store store = Store::choose({.path = folder}, m_silence);
        EXPECT_EQ(fs::status(folder).permissions(), static_cast<fs::perms>(mode));
        EXPECT_EQ(store.home(), mode == 0755 ? folder : folder / fmt::format("fatwood-{}", geteuid()));
        EXPECT_EQ(fs::status(store.trees().parent_path()).permissions(), fs::perms::owner_all);
    }
}

TEST(StoreLimit, IsReadAsPeopleWriteIt) {
    EXPECT_EQ(parse_size(" 1.5 GB"), 1'500'000'000);
    EXPECT_EQ(parse_size("20g"), 20'000'000'000);
    EXPECT_THAT(error_from([] { parse_size("lots"); }), HasSubstr("not a size"));
}

TEST(Launcher, KeepsWhatSparkAddedSinceActivation) {
    const std::string encoded =
        encode_activation({{"PATH", "/bin"}, {"GONE", "x"}, {"KEPT", "k"}},
                          {{"PATH", "/p/bin:/bin"}, {"PYTHONPATH", "/p/code"}, {"KEPT", "k"}}, "/p/bin/python");
    StringMap variables{{"PATH", "/bin"}, {"GONE", "x"}, {"PYTHONPATH", "/spark.zip"}};
    const StringMap expected{{"PATH", "/p/bin:/bin"}, {"PYTHONPATH", "/p/code:/spark.zip"}, {"KEPT", "k"}};
    for (int launches = 0; launches < 2; ++launches) {
        EXPECT_EQ(apply_activation(encoded, variables), "/p/bin/python");
        EXPECT_EQ(variables, expected);
    }
}

}  // namespace
}  // namespace fatwood
