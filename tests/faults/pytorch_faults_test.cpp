// The faults that need PyTorch, as far as they can be checked without it.
#include <fmt/format.h>

#include <map>
#include <string>

#include "base/spelling.h"
#include "faults/mechanism.h"
#include "runner/platform/deployment.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

using FaultValues = std::map<std::string, std::string>;

void inject_fault(World& world, const char* name, const FaultValues& values) {
  find_named("fault", name, faults::all_faults(), &faults::Fault::name)
      .apply(world, faults::Arguments(values));
}

void edit_script_of(World& world, const std::string& edit) {
  find_named("repair", "edit-script", faults::all_repairs(), &faults::Repair::name)
      .apply(world, faults::Arguments(FaultValues{{"edit", edit}}));
}

TEST(EditScript, NeedsTheCodeThatItEditsAndAppliesOnce) {
  World world({}, 1);
  EXPECT_THAT(message_of<BadInput>([&] { edit_script_of(world, "collect-together"); }),
              HasSubstr("only the fault 'gc-pauses' adds"));
  inject_fault(world, "gc-pauses", {{"rank", "1"}});
  const std::size_t patches = world.patches.size();
  edit_script_of(world, "collect-together");
  edit_script_of(world, "collect-together");
  EXPECT_EQ(world.patches.size(), patches + 1);
}

TEST(PipelineDeadlock, RefusesAJobOrAStageThatCannotDeadlock) {
  World world({}, 1);
  const auto on_rank = [&](const char* rank) {
    inject_fault(world, "pipeline-deadlock",
                 {{"rank", rank}, {"step", "3"}, {"how", "early-backward"}});
  };
  EXPECT_THAT(message_of<BadInput>([&] { on_rank("1"); }), HasSubstr("parallelism"));
  world.settings.parallelism = "pipeline";
  world.settings.grad_accumulation = 2;
  EXPECT_THAT(message_of<BadInput>([&] { on_rank("3"); }), HasSubstr("the last stage"));
  EXPECT_NO_THROW(on_rank("2"));
}

TEST(RemoteDownload, NeedsASandboxAndMoreRanksThanTheHubAllows) {
  World world({}, 1);
  const auto with_limit = [&](const char* limit) {
    inject_fault(world, "remote-download", {{"hourly_limit", limit}, {"retries", "0"}});
  };
  EXPECT_THAT(message_of<BadInput>([&] { with_limit("4"); }), HasSubstr("refuses none"));
  with_limit("3");
  EXPECT_TRUE(world.cluster_needs().has(Capability::kNamespaces));
}

TEST(ModelHub, CountsEveryNodesDownloadsAgainstOneLimit) {
  World world({}, 1);
  world.settings.pretrained = true;
  world.nodes[0].foreign_processes.push_back({"model-hub", ForeignProcess::kModelHub, 8480, 1});
  const Deployment cluster{world, choose_platform({})};
  const auto ask = [&](int node, const char* file) {
    const Task task = cluster.task(
        world.nodes[node],
        fmt::format(R"(printf 'HEAD /base-lm/resolve/main/{} HTTP/1.1\r\n\r\n' | nc node0 8480)",
                    file));
    return run_program(task.command, "", task.placement).out;
  };
  EXPECT_THAT(ask(1, "other.bin"), HasSubstr("404 Not Found"));
  EXPECT_THAT(ask(1, "base.bin"), HasSubstr("200 OK"));
  EXPECT_THAT(ask(0, "base.bin"),
              AllOf(HasSubstr("429 Too Many Requests"), ContainsRegex("Retry-After: 3[0-9]{3}")));
}

}  // namespace
}  // namespace rankdrill
