#include "runner/record/tracks.h"

#include <set>

#include "base/spelling.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

Strings ids_of(const std::vector<Selection>& drills) {
  Strings ids;
  for (const Selection& drill : drills) ids.push_back(drill.scenario.id);
  return ids;
}

TEST(Tracks, EachHoldsSingleFaultsInAnOrderThatTheSeedPicks) {
  EXPECT_THAT(names_of(all_tracks(), &Track::id),
              ElementsAre("first-week", "networking", "memory-and-tuning", "numerics", "hardware",
                          "fabric", "pytorch"));
  for (const Track& track : all_tracks()) {
    SCOPED_TRACE(track.id);
    const Platform platform{
        .workload = make_workload({needs_pytorch(track) ? pytorch_workload() : "built-in"})};
    const std::vector<Selection> drills = drills_of(track, 1, {{}, platform});
    EXPECT_THAT(ids_of(drills), testing::UnorderedElementsAreArray(track.scenarios));
    EXPECT_NE(ids_of(drills), ids_of(drills_of(track, 2, {{}, platform})));
    for (const Selection& drill : drills) {
      EXPECT_EQ(drill.scenario.plan(drill.seed, {}).next, nullptr);
      std::string words = drill.scenario.id;
      std::ranges::replace(words, '-', ' ');
      EXPECT_THAT(lowercase(track.summary), Not(HasSubstr(words)));
    }
  }
}

TEST(Tracks, WhatCannotRunIsLeftOut) {
  const Platform gpus{.hardware = make_hardware({"gpu"})};
  EXPECT_THAT(ids_of(drills_of({.scenarios = {"ecc-error", "disk-full"}}, 1, {{}, gpus})),
              ElementsAre("disk-full"));
  EXPECT_THROW(drills_of({.scenarios = {"ecc-error"}}, 1, {{}, gpus}), CannotRun);
}

TEST(Exam, HasSingleFaultsOfDifferentFamilies) {
  const Platform platform;
  const std::vector<Scenario> scenarios = builtin_scenarios();
  std::set<std::string> asked;
  for (Seed seed = 0; seed < 10; ++seed) {
    std::set<std::string_view> families;
    for (const Selection& drill : exam_drills(scenarios, seed, {{}, platform})) {
      EXPECT_EQ(drill.scenario.plan(drill.seed, {}).next, nullptr);
      families.insert(drill.scenario.cause->family);
      asked.insert(drill.scenario.id);
    }
    EXPECT_EQ(families.size(), kExamDrills);
  }
  EXPECT_GT(asked.size(), 30);
  EXPECT_FALSE(asked.contains("healthy"));
}

}  // namespace
}  // namespace rankdrill
