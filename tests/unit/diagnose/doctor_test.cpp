#include "diagnose/doctor/report.hpp"
#include "project/manifest.hpp"
#include "support.hpp"
#include "wire/expansion.hpp"

namespace fatwood {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Node 0 is the driver. The nodes differ in every harmless way.
class Doctor : public testing::Test {
protected:
    void make_cluster(size_t executors, const std::vector<Check>& checks = {}) {
        m_examination.nodes.clear();
        for (size_t i = 0; i <= executors; ++i) {
            const std::string id = std::to_string(i);
            NodeReport report{
                .facts = {{"user", "user" + id},
                          {"os", "debian-12"},
                          {"kernel", "6." + id},
                          {"cpu", "x86_64"},
                          {"glibc", "2.36"},
                          {"java", "17.0." + id},
                          {"spark", "3.5.5"},
                          {"scala", "2.12.18"},
                          {"store", "/store/" + id},
                          {"jvm_path", "/usr/bin:/bin"}},
                .variables = {{"PATH", "/usr/bin:/bin"}, {"CONTAINER_ID", id}},
                .free_bytes = {{"work", (i + 2) * 1'000'000'000}},
                .checks = {{CheckKind::python, "python3", CheckState::ok, "3.11." + id, "/usr/bin/python3"}},
                .environment_id = m_examination.environment_id};
            report.checks.insert(report.checks.end(), checks.begin(), checks.end());
            m_examination.nodes.push_back(
                {i == 0 ? "driver" : "node-" + id, "host-" + id, i == 0 ? "driver" : id, report});
        }
    }

    NodeReport& report(size_t node) {
        return m_examination.nodes.at(node).report.value();
    }  // NOLINT(bugprone-unchecked-optional-access)
    Summary summary() const { return summarise(m_examination, compare_nodes(m_examination)); }

    Strings headings() const {
        Strings lines;
        for (const Finding& finding : diagnose(m_examination))
            lines.push_back(fmt::format("{} {} {}", name_of(finding.severity), finding.code, finding.nodes.size()));
        return lines;
    }

    Examination m_examination;
};

Check missing(CheckKind kind, const std::string& name, std::vector<Lead> elsewhere = {}) {
    return {.kind = kind, .name = name, .state = CheckState::missing, .elsewhere = std::move(elsewhere)};
}

TEST_F(Doctor, FoldsNodesThatDifferHarmlessly) {
    make_cluster(500);
    EXPECT_THAT(headings(), ElementsAre());
    EXPECT_THAT(summary().groups,
                ElementsAre(Strings{"NODES", "DIFFERENCES"}, Strings{"500 executors on 500 hosts", "none"},
                            Strings{"driver", "none"}));
    EXPECT_THAT(summary().usual, Contains(Strings{"free disk", "3.0 GB or more"}));
}

TEST_F(Doctor, SpellsOutOnlyWhatDiffers) {
    make_cluster(500, {{CheckKind::import, "numpy", CheckState::ok, "1.26.4"}});
    report(7).facts["glibc"] = report(9).facts["glibc"] = "2.31";
    report(8).variables["PATH"] = "/opt/x:/usr/bin";
    EXPECT_THAT(headings(), ElementsAre("warning node-drift 2", "note node-drift 1"));
    EXPECT_THAT(diagnose(m_examination)[0].evidence, ElementsAre("glibc: 2.36 on 498 executors; 2.31 on 2"));
    EXPECT_THAT(summary().groups, Contains(Strings{"2 executors on host-7, host-9", "glibc: 2.31"}));
    EXPECT_THAT(summary().groups, Contains(Strings{"node-8", "$PATH: with /opt/x, without /bin"}));
}

TEST_F(Doctor, StaysShortWhenEveryNodeDiffers) {
    make_cluster(500, {missing(CheckKind::command, "nvcc")});
    for (size_t i = 1; i <= 500; ++i) {
        report(i).facts["glibc"] = fmt::format("2.{}", i);
        report(i).checks[1].elsewhere = {{fmt::format("/home/{}/nvcc", i)}};
    }
    EXPECT_LE(summary().usual.size() + summary().groups.size(), 30U);
    EXPECT_THAT(headings(),
                ElementsAre("error command-not-found 1", "error command-not-found 1", "error command-not-found 1",
                            "error command-not-found 497", "warning node-drift 499"));
}

TEST_F(Doctor, NamesTheFolderTheFileAndBothFixes) {
    make_cluster(3, {missing(CheckKind::command, "nvcc",
                             {{"/opt/cuda/bin/nvcc", "", "/etc/bash.bashrc", 60, "PATH=/opt/cuda/bin:$PATH"}})});
    EXPECT_THAT(headings(), ElementsAre("error command-not-found 3"));
    const Finding finding = diagnose(m_examination)[0];
    EXPECT_THAT(finding.summary, HasSubstr("it is in /opt/cuda/bin. /etc/bash.bashrc adds that folder"));
    EXPECT_THAT(finding.evidence, Contains("/etc/bash.bashrc:60: PATH=/opt/cuda/bin:$PATH"));
    EXPECT_THAT(finding.fix, HasSubstr("PATH = \"/opt/cuda/bin:${PATH}\""));
    EXPECT_THAT(finding.fix, HasSubstr("--conf 'spark.executorEnv.PATH=/opt/cuda/bin:/usr/bin:/bin'"));
}

TEST_F(Doctor, TheManifestLineWorksForAnyFolder) {
    EXPECT_PROPERTY([&] {
        const std::string folder =
            "/x" + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a $\"'\\{}#")));
        make_cluster(1, {missing(CheckKind::command, "nvcc", {{folder + "/nvcc"}})});
        const Strings fix = split_lines(diagnose(m_examination).at(0).fix);
        const Manifest manifest = parse_manifest(fix.at(1) + "\n" + fix.at(2), "/fatwood.toml");
        RC_ASSERT(expand_variables(manifest.variables.at(0).value, {{"PATH", "/bin"}}) == folder + ":/bin");
    });
}

TEST_F(Doctor, PointsAtTheNodesThatHaveIt) {
    make_cluster(3, {{CheckKind::library, "libcuda.so.1", CheckState::ok, "", "/usr/lib/libcuda.so.1"}});
    report(0).checks[1] = missing(CheckKind::library, "libcuda.so.1");
    EXPECT_THAT(headings(), ElementsAre("warning library-missing 1"));
    report(2).checks[1] = report(0).checks[1];
    EXPECT_THAT(headings(), ElementsAre("error library-missing 1"));
    const Finding finding = diagnose(m_examination)[0];
    EXPECT_THAT(finding.evidence, Contains("it works on 2 executors on host-1, host-3: /usr/lib/libcuda.so.1"));
    EXPECT_THAT(finding.fix, HasSubstr("cannot be shipped"));
}

TEST_F(Doctor, ReadsTheCauseOfABrokenImport) {
    const auto code_for = [&](CheckState state, const std::string& output) {
        make_cluster(1, {{.kind = CheckKind::import, .name = "m", .state = state, .output = output}});
        return diagnose(m_examination).at(0).code;
    };
    EXPECT_EQ(
        code_for(CheckState::broken, "ImportError: /lib/libc.so.6: version `GLIBC_2.38' not found (required by /m.so)"),
        "library-too-old");
    EXPECT_EQ(code_for(CheckState::broken, "ModuleNotFoundError: No module named 'six'"), "python-module-missing");
    EXPECT_EQ(code_for(CheckState::broken, "ZeroDivisionError: division by zero"), "load-failed");
    EXPECT_EQ(code_for(CheckState::crashed, "ended by signal 4 (Illegal instruction)"), "wrong-architecture");
    EXPECT_EQ(code_for(CheckState::crashed, "ended by signal 11 (Segmentation fault)"), "load-crashes");
    EXPECT_EQ(code_for(CheckState::hung, "stopped after 60 s"), "load-hangs");
}

TEST_F(Doctor, PythonMattersOnlyToAJobThatUsesIt) {
    make_cluster(2);
    report(1).checks[0] = report(2).checks[0] = missing(CheckKind::python, "python3");
    EXPECT_THAT(headings(), ElementsAre("note interpreter-unusable 2"));
    report(2).checks[0] = {CheckKind::python, "python3", CheckState::ok, "3.9.1", "/usr/bin/python3"};
    m_examination.needs_python = true;
    EXPECT_THAT(headings(), ElementsAre("error interpreter-unusable 1", "error python-version-mismatch 1"));
}

TEST_F(Doctor, ComparesWithTheDriverOnlyWhatCrossesOver) {
    make_cluster(2, {{CheckKind::import, "numpy", CheckState::ok, "1.26.4"}});
    report(0).facts["os"] = "ubuntu-24.04";
    report(0).variables["PATH"] = "/home/me/bin";
    EXPECT_THAT(headings(), ElementsAre());
    report(0).facts["spark"] = "3.4.1";
    report(0).checks[1].version = "2.1.0";
    EXPECT_THAT(headings(), ElementsAre("error spark-mismatch 2", "warning node-drift 2"));
}

TEST_F(Doctor, ReportsEachWayThatANodeIsUnwell) {
    m_examination.environment_id = "e";
    m_examination.never_granted = 2;
    make_cluster(8, {{CheckKind::import, "numpy", CheckState::ok, "1.26.4", "$FATWOOD_PREFIX/numpy.py"}});
    m_examination.nodes[1].report.reset();
    m_examination.nodes[2].set_up_failure = Error("no").with_code("init-script-failed");
    report(2).checks.clear();
    report(3).damaged_packages = {"pypi:numpy"};
    report(4).free_bytes["store"] = 5;
    report(5).facts["gpu_problem"] = "Driver/library version mismatch";
    report(6).facts["jvm_path"] = "/x:$PATH";
    report(7).checks[1].hidden_copies = {std::exchange(report(7).checks[1].origin, "/opt/numpy.py")};
    report(8).environment_id = "other";
    EXPECT_THAT(headings(), ElementsAre("error node-silent 1", "error init-script-failed 1", "error store-damaged 1",
                                        "error variable-missing 1", "error set-up-failed 1", "warning disk-full 1",
                                        "warning cuda-mismatch 1", "warning node-silent 0",
                                        "warning python-package-incompatible 1"));
    EXPECT_THAT(summary().groups, Contains(Strings{"node-1", "no answer"}));
    EXPECT_THAT(summary().groups, Contains(Strings{"node-2", "lock: set-up failed"}));
}

TEST_F(Doctor, HasAReportWhenNobodyAnswered) {
    make_cluster(2);
    for (ExaminedNode& node : m_examination.nodes) node.report.reset();
    EXPECT_THAT(headings(), ElementsAre("error node-silent 3"));
    EXPECT_THAT(summary().headline, HasSubstr("2 did not answer"));
}

TEST_F(Doctor, ANodesWordsCannotEndThePagesScript) {
    make_cluster(1);
    report(1).variables["X"] = "</script><b>";
    EXPECT_THAT(report_page(m_examination, compare_nodes(m_examination), {}), Not(HasSubstr("<b>")));
}

TEST_F(Doctor, AReportCrossesTheWireUnchanged) {
    make_cluster(1, {{CheckKind::jvm_class,
                      "a.B",
                      CheckState::broken,
                      "1",
                      "a.jar",
                      {"b.jar"},
                      "error",
                      "code",
                      "libx.so",
                      {{"/p", "o", "/f", 3, "s"}}}});
    report(1).damaged_packages = {"conda:zlib"};
    EXPECT_EQ(decode<NodeReport>(encode(report(1)), ""), report(1));
}

}  // namespace
}  // namespace fatwood
