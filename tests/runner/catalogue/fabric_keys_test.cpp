#include "runner/catalogue/fabric_keys.h"

#include <set>

#include "base/errors.h"
#include "runner/catalogue/availability.h"
#include "runner/catalogue/catalogue.h"
#include "runner/run/run.h"
#include "runner/run/saved_run.h"
#include "tests/support/cli.h"
#include "tests/support/platforms.h"

namespace rankdrill {
namespace {

Scenario sample_on(const std::string& keys) {
  return {sample_scenario({{"format = 1", "format = 1\n" + keys}}), "s.toml", {}};
}

std::set<Fabric> fabrics_drawn_by(const Scenario& scenario, const WorkloadProfile& job = {}) {
  std::set<Fabric> drawn;
  for (Seed seed = 0; seed < 40; ++seed)
    drawn.insert(scenario.plan(seed, {}, Difficulty::kEasy, job).world.fabric.kind);
  return drawn;
}

TEST(FabricKeys, AScenarioWithoutOneStaysOnEthernetUnlessAsked) {
  const Scenario scenario = sample_on("");
  EXPECT_THAT(fabrics_drawn_by(scenario), ElementsAre(Fabric::kEthernet));
  EXPECT_EQ(scenario.plan(1, {.fabric = Fabric::kRoce}).world.fabric.kind, Fabric::kRoce);
}

TEST(FabricKeys, TheSeedDrawsFromThoseListed) {
  EXPECT_THAT(fabrics_drawn_by(sample_on("fabric = 'any'")), testing::SizeIs(3));
  EXPECT_THAT(fabrics_drawn_by(sample_on("fabric = ['infiniband', 'roce']")),
              ElementsAre(Fabric::kInfiniBand, Fabric::kRoce));
}

TEST(FabricKeys, AUsersCommandGetsOnlyAFabricThatIsNeeded) {
  EXPECT_THAT(fabrics_drawn_by(sample_on("fabric = 'any'"), command_profile()),
              ElementsAre(Fabric::kEthernet));
}

TEST(FabricKeys, AMistakeOrAConflictIsNamed) {
  EXPECT_THAT(message_of<BadInput>([] { sample_on("fabric = 'infinband'"); }),
              HasSubstr("did you mean 'infiniband'"));
  EXPECT_THAT(message_of<BadInput>([] { sample_on("adapters = 9"); }), HasSubstr("1 to 8"));
  EXPECT_THAT(message_of<BadInput>(
                  [] { sample_on("fabric = 'ethernet'").plan(1, {.fabric = Fabric::kRoce}); }),
              HasSubstr("this scenario runs on ethernet, and --fabric is roce"));
}

TEST(FabricKeys, RealGpusGetEthernetWhereThatWillDoAndARefusalOtherwise) {
  const Platform real{.hardware = make_hardware({"gpu"})};
  const Plan optional = sample_on("fabric = ['ethernet', 'infiniband']").plan(1, {});
  EXPECT_EQ(why_unavailable(optional, real), std::nullopt);
  for (Seed seed = 0; seed < 10; ++seed)
    EXPECT_FALSE(changed_world(sample_on("fabric = 'any'").plan(seed, {}), {}, real).has_fabric());
  EXPECT_EQ(why_unavailable(sample_on("fabric = 'infiniband'").plan(1, {}), real),
            "a virtual fabric needs the virtual GPU; use --device virtual");
}

TEST(FabricKeys, AFixForOneFabricIsOfferedOnlyThere) {
  const Scenario healthy = builtin_scenario("healthy").value();
  EXPECT_EQ(healthy.plan(1, {.fabric = Fabric::kInfiniBand}).fixes.size() + 1,
            healthy.plan(1, {.fabric = Fabric::kEthernet}).fixes.size());
}

using FabricCli = CliTest;

TEST_F(FabricCli, ARunFolderRemembersItsFabric) {
  const fs::path folder = run({"healthy", "--seed=1", "--fabric=roce", "--device=virtual"});
  EXPECT_EQ(json_of(folder / "run.json").at("fabric"), "roce");
  EXPECT_EQ(read_saved_run(folder, {}).plan.world.fabric.kind, Fabric::kRoce);
  EXPECT_THAT(causes_in({folder}), ElementsAre("healthy"));
}

TEST_F(FabricCli, ASitesScenarioKeepsAnIdThatALaterReleaseHasTaken) {
  write_file(temp / "mine.toml",
             "id = 'nvlink-error'\n" + sample_scenario({{"\nid = ", "\n# id = "}}));
  const Catalogue catalogue(temp.path());
  EXPECT_EQ(catalogue.find("nvlink-error").file, temp / "mine.toml");
  EXPECT_EQ(std::ranges::count(catalogue.all(), "nvlink-error", &Scenario::id), 1);
}

}  // namespace
}  // namespace rankdrill
