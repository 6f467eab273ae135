#include "route/archive.hpp"
#include "route/remote_driver.hpp"
#include "support.hpp"

namespace fatwood {
namespace {

using testing::HasSubstr;

const Place k_place{"hdfs://nn/root", {"description", "node", "plugin", "hook"}};

Launch launch_of(const Strings& options, const Environment& environment) {
    const SubmitLine line(options, {}, {});
    return {.program = "spark-submit",
            .line = line,
            .topology = topology_of(line, {}),
            .job_folder = "/job",
            .plugin_jar = "/job/plugin.jar",
            .environment = environment,
            .description = "/job/description",
            .prefix = "/tree",
            .python = "/tree/bin/python3.11",
            .programs = {"ipython"},
            .run_id = "run"};
}

TEST(Routes, AreChosenByWhatIsStartedAndWhereItsDriverRuns) {
    const Topology cluster{Master::yarn, DeployMode::cluster};
    const Topology connect{.is_connect_client = true};
    EXPECT_EQ(&choose_route(Start::submission, {}), &k_plugin_route);
    EXPECT_EQ(&choose_route(Start::command, connect), &k_plugin_route);
    EXPECT_EQ(&choose_route(Start::bare, {Master::yarn}), &k_bare_route);
    EXPECT_EQ(&choose_route(Start::submission, cluster), &k_remote_driver_route);
    for (const Start start : {Start::session, Start::command, Start::bare})
        EXPECT_THAT(error_from([&] { choose_route(start, cluster); }), HasSubstr("only a job that is submitted"));
    EXPECT_THAT(error_from([&] { choose_route(Start::submission, connect); }), HasSubstr("Spark Connect"));
}

TEST(PluginRoute, WorkersFindTheLauncherBesideThemOnlyOnACluster) {
    const Environment environment{.python = "bin/python3.11"};
    const auto workers_python = [&](const Strings& options) {
        return k_plugin_route.plan(launch_of(options, environment)).line.get("spark.pyspark.python");
    };
    EXPECT_EQ(workers_python({"--master", "local[2]"}), "/job/fatwood-env/python");
    EXPECT_EQ(workers_python({"--master", "yarn"}), "./fatwood-env/python");
}

TEST(PluginRoute, AFrontEndStaysOnlyWhereTheEnvironmentHasIt) {
    Launch launch = launch_of({}, {.python = "bin/python3.11"});
    for (const auto& [asked, given] : StringMap{{"ipython", "/tree/bin/ipython"}, {"jupyter", launch.python}}) {
        launch.variables["PYSPARK_DRIVER_PYTHON"] = asked;
        EXPECT_EQ(k_plugin_route.plan(launch).variables.at("PYSPARK_DRIVER_PYTHON"), given);
    }
}

TEST(PluginRoute, JarsComeAfterTheUsersAndAreSentOnlyForScalasShell) {
    Launch launch = launch_of({"--jars", "own.jar"}, {.jars = {"jars/a.jar"}});
    const LaunchPlan plan = k_plugin_route.plan(launch);
    EXPECT_EQ(plan.line.get("spark.jars"), "own.jar,file:///job/plugin.jar,file:///job/fatwood-jars.jar");
    EXPECT_THAT(plan.files.at("/job/fatwood-jars.jar"), HasSubstr("Class-Path: fatwood-driver/jars/a.jar"));
    EXPECT_EQ(plan.links.at("/job/fatwood-driver"), "/tree");
    launch.program = "spark-shell";
    EXPECT_THAT(k_plugin_route.plan(launch).line.get("spark.jars"), HasSubstr("/job/fatwood-driver/jars/a.jar"));
}

TEST(RemoteDriverRoute, StagesOnYarnWhatItsNodesCannotRead) {
    const Topology yarn{Master::yarn, DeployMode::cluster};
    const Topology standalone{Master::other, DeployMode::cluster};
    EXPECT_TRUE(k_remote_driver_route.needs(yarn, std::nullopt).staging);
    EXPECT_TRUE(k_remote_driver_route.needs(yarn, Place{"/folder"}).staging);
    EXPECT_FALSE(k_remote_driver_route.needs(yarn, k_place).staging);
    EXPECT_FALSE(k_remote_driver_route.needs(standalone, Place{"/folder"}).staging);
    EXPECT_THAT(error_from([&] { k_remote_driver_route.needs(standalone, std::nullopt); }), HasSubstr("publish"));
}

TEST(RemoteDriverRoute, ASecretIsInNoSettingVariableOrFile) {
    Launch launch = launch_of({"--master", "yarn", "--deploy-mode", "cluster", "job.py"}, {.python = "bin/python3.11"});
    launch.place = k_place;
    launch.secrets = {{"TOKEN", "hunter2"}};
    const LaunchPlan plan = k_remote_driver_route.plan(launch);
    EXPECT_FALSE(contains(plan.line.properties() + join(plan.line.arguments("file"), " "), "hunter2"));
    EXPECT_TRUE(plan.variables.empty() && plan.files.empty());
    EXPECT_THAT(plan.memory_files.at("HADOOP_TOKEN_FILE_LOCATION"), HasSubstr("hunter2"));
    EXPECT_EQ(plan.line.get("spark.yarn.dist.files"), "hdfs://nn/root/node#fatwood-driver-python");
    EXPECT_EQ(plan.reports, "reports/run");
}

TEST(ArchiveRoute, NamesItsFilesAtTheirAddressAndTurnsTheStoreIntoAVariable) {
    const Release release{.environment = {.jars = {"jars/a b.jar"}},
                          .terms = {.settings = {{"spark.fatwood.store", "/mnt"}, {"spark.jars", "own.jar"}}}};
    EXPECT_EQ(archive_settings(release, "s3://bucket/etl/"),
              (StringMap{{"spark.archives", "s3://bucket/etl/environment.tar.gz#environment"},
                         {"spark.executorEnv.FATWOOD_STORE", "/mnt"},
                         {"spark.jars", "own.jar,s3://bucket/etl/environment-jars/a%20b.jar"},
                         {"spark.pyspark.python", "./environment/bin/python"}}));
}

TEST(PublishedWiring, TheUsersOwnListsAndTimeStay) {
    SubmitLine line({"--master", "yarn", "--jars", "a.jar", "--py-files", "a.py", "job.py"},
                    {{"spark.yarn.am.waitTime", "5min"}}, {});
    add_published(line, {"/my folder", {"description", "node", "plugin", "hook"}});
    EXPECT_EQ(line.get("spark.jars"), "a.jar,file:///my%20folder/plugin");
    EXPECT_EQ(line.get("spark.submit.pyFiles"), "a.py,file:///my%20folder/hook");
    EXPECT_EQ(line.get("spark.yarn.am.waitTime"), "5min");
}

TEST(HadoopCredentials, LengthsAreWrittenAsHadoopReadsThem) {
    const std::string start = std::string("HDTS\0\0\1", 7) + "\11fatwood.A";
    for (const auto& [size, length] : StringMap{{"127", "\x7f"}, {"128", "\x8f\x80"}, {"4660", "\x8e\x12\x34"}}) {
        const std::string value(std::stoul(size), 'x');
        EXPECT_EQ(hadoop_credentials({{"A", value}}), fmt::format("{}{}{}", start, length, value));
    }
}

}  // namespace
}  // namespace fatwood
