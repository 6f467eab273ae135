#include "spark/topology.hpp"

#include "support.hpp"

namespace fatwood {
namespace {

Topology of(const Strings& options, const StringMap& settings, const StringMap& variables) {
    return topology_of(SubmitLine(options, settings, {}), variables);
}

TEST(Topologies, OptionsBeatSettingsWhichBeatVariables) {
    const StringMap variables{{"MASTER", "yarn"}, {"DEPLOY_MODE", "cluster"}};
    const StringMap settings{{"spark.master", "spark://m:7077"}, {"spark.submit.deployMode", "client"}};
    EXPECT_EQ(of({}, {}, {}), Topology());
    EXPECT_EQ(of({}, {}, variables), (Topology{Master::yarn, DeployMode::cluster}));
    EXPECT_EQ(of({}, settings, variables), (Topology{Master::other, DeployMode::client}));
    EXPECT_EQ(of({"--master=local[2]", "--deploy-mode", "cluster"}, settings, variables),
              (Topology{Master::local, DeployMode::cluster}));
}

TEST(Topologies, ALocalClusterHasExecutorsOfItsOwn) {
    EXPECT_EQ(of({"--master", "local"}, {}, {}).master, Master::local);
    EXPECT_EQ(of({"--master", "local-cluster[2,1,1024]"}, {}, {}).master, Master::other);
}

TEST(Topologies, AConnectClientIsKnownHoweverItIsNamed) {
    EXPECT_TRUE(of({"--remote", "sc://a"}, {}, {}).is_connect_client);
    EXPECT_TRUE(of({}, {{"spark.remote", "sc://a"}}, {}).is_connect_client);
    EXPECT_TRUE(of({}, {}, {{"SPARK_REMOTE", "sc://a"}}).is_connect_client);
}

}  // namespace
}  // namespace fatwood
