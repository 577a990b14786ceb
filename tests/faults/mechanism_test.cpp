#include "faults/mechanism.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <csignal>

#include "base/spelling.h"
#include "runner/catalogue/scenario.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

using namespace faults;

void set_variable(World& world, const std::string& name, const std::string& value) {
  find_named("repair", "set-variable", all_repairs(), &Repair::name)
      .apply(world, Arguments({{"node", "node1"}, {"name", name}, {"value", value}}));
}

TEST(Mechanism, TouchesOnlyTheNodeThatItNames) {
  World world({3, 1}, 1);
  set_variable(world, "NCCL_DEBUG", "WARN");
  EXPECT_EQ(world.nodes[0].environment["NCCL_DEBUG"], "INFO");
  EXPECT_EQ(world.nodes[1].environment["NCCL_DEBUG"], "WARN");
  EXPECT_EQ(world.nodes[2].environment["NCCL_DEBUG"], "INFO");
}

TEST(Mechanism, AScenarioCannotLoadCodeOrNameAHostOutsideTheJob) {
  World world({}, 1);
  for (const char* name : {"LD_PRELOAD", "NCCL_NET_PLUGIN", "NCCL_DEBUG_FILE", "PATH"}) {
    EXPECT_THROW(set_variable(world, name, "/tmp/x"), BadArgument) << name;
  }
  for (const char* host :
       {"198.51.100.1", "host.invalid", "192.0.2.1.invalid", "192.0.2.255", ""}) {
    EXPECT_THROW(set_variable(world, "MASTER_ADDR", host), BadArgument) << host;
  }
  for (const char* host : {"node0", "localhost", "192.0.2.9"}) {
    EXPECT_NO_THROW(set_variable(world, "MASTER_ADDR", host)) << host;
  }
}

TEST(Mechanism, PyTorchsVariablesTakeOnlyTheirKnownValues) {
  World world({}, 1);
  const std::string options = "expandable_segments:True,max_split_size_mb:32";
  set_variable(world, "PYTORCH_CUDA_ALLOC_CONF", options);
  set_variable(world, "TORCH_DISTRIBUTED_DEBUG", "DETAIL");
  EXPECT_EQ(world.nodes[1].environment["PYTORCH_CUDA_ALLOC_CONF"], options);
  EXPECT_EQ(world.nodes[1].environment["TORCH_DISTRIBUTED_DEBUG"], "DETAIL");
  EXPECT_THROW(set_variable(world, "TORCH_DISTRIBUTED_DEBUG", "LOUD"), BadInput);
  EXPECT_THROW(set_variable(world, "PYTORCH_ALLOC_CONF", "backend:cudaMallocAsync"), BadInput);
  EXPECT_THROW(set_variable(world, "PYTORCH_ALLOC_CONF", "expandable_segments"), BadInput);
}

TEST(Mechanism, AnOddSampleMustBeOneThatTheDatasetHolds) {
  World world({}, 1);
  world.settings.steps = 60;
  const auto apply = [&](const Fault& fault, const std::string& step) {
    const std::map<std::string, std::string> values = {{"rank", "3"}, {"step", step}};
    fault.apply(world, Arguments(values));
  };
  for (const char* name : {"bad-sample", "illegal-memory-access"}) {
    const Fault& fault = find_named("fault", name, all_faults(), &Fault::name);
    world.settings.micro_batch = 4;
    EXPECT_NO_THROW(apply(fault, "40")) << name;
    EXPECT_THROW(apply(fault, "41"), BadArgument) << name;

    // Eight shards of 1 MiB hold 16 steps of 4,096 samples of 128 bytes.
    world.settings.micro_batch = 1024;
    world.settings.sequence_length = 127;
    EXPECT_NO_THROW(apply(fault, "16")) << name;
    EXPECT_THROW(apply(fault, "17"), BadArgument) << name;
  }
}

TEST(Mechanism, AStaleWidthIsOnOneNodeAndMustSuitTheHeads) {
  World world({}, 1);
  const auto apply = [&](const std::string& width) {
    const std::map<std::string, std::string> values = {{"node", "node1"}, {"width", width}};
    find_named("fault", "stale-width", all_faults(), &Fault::name).apply(world, Arguments(values));
  };
  EXPECT_THROW(apply("66"), BadArgument);
  apply("128");
  EXPECT_EQ(world.settings_on(world.nodes[0]).width, 64);
  EXPECT_EQ(world.settings_on(world.nodes[1]).width, 128);
}

TEST(Mechanism, ASmallerJobKeepsNoSignalForARankThatItLacks) {
  World world({}, 1);
  world.signals = {{1, SIGSTOP}, {2, SIGSTOP}};
  const std::map<std::string, std::string> values = {{"ranks", "2"}};
  find_named("repair", "resize", all_repairs(), &Repair::name).apply(world, Arguments(values));
  ASSERT_THAT(world.signals, SizeIs(1));
  EXPECT_EQ(world.signals[0].rank, 1);
}

TEST(Mechanism, EachIsUsedByAScenario) {
  std::string scenarios;
  for (const Scenario& scenario : builtin_scenarios()) scenarios += read_file(scenario.file);
  for (const Strings& names :
       {names_of(all_faults(), &Fault::name), names_of(all_repairs(), &Repair::name)}) {
    for (const std::string& name : names) {
      EXPECT_THAT(scenarios, HasSubstr("mechanism = \"" + name + "\""));
    }
  }
}

// A name of one plain word counts only as a whole string. A comment may give a name as an example.
TEST(Mechanism, NeitherTheJobNorTheRunnerNamesOne) {
  Strings names = names_of(all_faults(), &Fault::name);
  for (const Cause* cause : causes_known_to_triage()) {
    if (cause->is_built_in) names.push_back(cause->id);
  }
  for (std::string& name : names) {
    name = name.find('-') == std::string::npos ? fmt::format(R"("{}")", name)
                                               : fmt::format(R"([^\w-]{}[^\w-])", name);
  }
  const RE2 any_name(fmt::format("({})", fmt::join(names, "|")));
  const RE2 comment(R"((?m)(?:^|\s)// .*)");
  for (const char* folder : {"sim", "runner"}) {
    for (const auto& entry :
         fs::recursive_directory_iterator(fs::path(RANKDRILL_SOURCE_DIR) / folder)) {
      if (!entry.is_regular_file()) continue;
      std::string code = read_file(entry.path());
      RE2::GlobalReplace(&code, comment, "");
      std::string found;
      EXPECT_FALSE(RE2::PartialMatch(code, any_name, &found)) << entry.path() << " has " << found;
    }
  }
}

}  // namespace
}  // namespace rankdrill
