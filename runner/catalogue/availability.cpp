#include "runner/catalogue/availability.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "runner/cluster/scheduler/own_slurm.h"
#include "runner/hardware/virtual_fabric.h"
#include "runner/machine/pytorch_wheels.h"
#include "runner/workload/pytorch/node_install.h"

namespace rankdrill {
namespace {

using NeedList = std::vector<std::pair<Capabilities, std::string>>;

void add_needs(const Plan& plan, NeedList& needs) {
  const World& world = plan.world;
  needs.emplace_back(plan.needs, "this scenario");
  if (world.settings.needs_pytorch())
    needs.emplace_back(Capabilities{Capability::kPyTorch}, "this kind of parallelism");
  for (const faults::Fault* fault : plan.faults)
    needs.emplace_back(fault->needs.with(world.workload),
                       fmt::format("the fault '{}'", fault->name));
  for (const Patch& patch : world.patches)
    needs.emplace_back(Capabilities{Capability::kHooks},
                       fmt::format("this form of the fault '{}'", patch.hook.name));
  if (world.has_fabric() && !world.fabric.is_optional)
    needs.emplace_back(Capabilities{Capability::kVirtualGpus}, "a virtual fabric");
  if (world.has_slurm() && !world.scheduler.is_optional)
    needs.emplace_back(kOwnSlurmNeeds, "Slurm on the drill's nodes");
  needs.emplace_back(world.cluster_needs(), "this drill");
  for (const Goal& goal : plan.goals) {
    if (goal.measure->timing == Measure::kByDevice)
      needs.emplace_back(Capabilities{Capability::kVirtualGpus},
                         "this drill's goal, which is set for a modelled clock,");
  }
  if (plan.next) add_needs(*plan.next, needs);
}

// It names no fault, since a learner who was given a code will go on to play the drill.
std::string how_to_play_on_pytorch() {
  return "this drill needs the PyTorch job (--workload pytorch). " + how_to_get_pytorch();
}

bool rests_on_stacks(const Plan& plan) {
  const auto is_in_stacks = [](const Sign& sign) {
    return !sign.optional && sign.files.ends_with("/stacks.txt");
  };
  return std::ranges::any_of(plan.signs, is_in_stacks) ||
         (plan.next && rests_on_stacks(*plan.next));
}

std::string refusal(const Need& need, const Platform& platform) {
  if (need.capability == Capability::kPyTorch && platform.offers(Capability::kSettings))
    return how_to_play_on_pytorch();
  if (const std::string& framework = platform.workload->spec().framework;
      !framework.empty() && need.capability == Capability::kFlightRecord)
    return fmt::format("this is not one of the fine-tuning drills that run on {}", framework);
  const std::string text = fmt::format("{} needs {}", need.whose, describe(need.capability));
  if (kWorkloadCapabilities.has(need.capability))
    return text + "; 'rankdrill list --where' shows which drills run on which workload";
  for (const HardwareEntry& each : all_hardware()) {
    if (each.make({each.name})->offers().has(need.capability))
      return text + "; use --device " + each.name;
  }
  return cluster_refusal(*platform.cluster, need.capability);
}

bool fits_in_memory(const Plan& plan, const Platform& platform) {
  try {
    suited_to(plan, platform).check_memory(plan.world);
    return true;
  } catch (const CannotRun&) {
    return false;
  }
}

}  // namespace

// The first in the order of the capabilities, so that what cannot be helped is said first.
std::optional<Need> unmet_need(const Plan& plan, Capabilities offers) {
  NeedList needs;
  add_needs(plan, needs);
  std::optional<Need> first;
  for (const auto& [capabilities, whose] : needs) {
    const auto missing = first_missing(capabilities, offers);
    if (missing && (!first || *missing < first->capability)) first = {*missing, whose};
  }
  return first;
}

Capabilities needs_of_faults(const Plan& plan) {
  Capabilities needs = plan.next ? needs_of_faults(*plan.next) : Capabilities{};
  for (const faults::Fault* fault : plan.faults)
    needs = needs | fault->needs.with(plan.world.workload);
  return needs;
}

std::optional<std::string> why_unavailable(const Plan& plan, const Platform& platform) {
  const Platform& suited = suited_to(plan, platform);
  if (const auto need = unmet_need(plan, suited.offers())) return refusal(*need, suited);
  if (const auto& pytorch = suited.workload->spec().pytorch;
      pytorch && suited.offers(Capability::kPyTorch) && rests_on_stacks(plan) &&
      !py_spy_of(*pytorch)) {
    return fmt::format("this drill is solved with py-spy; get it with: {} -m pip install py-spy",
                       pytorch->python.string());
  }
  try {
    if (plan.world.needs_second_nccl()) suited.second_nccl();
    if (plan.world.has_fabric() && !plan.world.fabric.is_optional) check_fabric_tools();
    if (plan.world.has_slurm() && !plan.world.scheduler.is_optional) check_slurm_packages();
  } catch (const CannotRun& error) {
    return error.what();
  }
  return std::nullopt;
}

const Platform& suited_to(const Plan& plan, const Platform& platform) {
  if (platform.other_workload &&
      plan.world.workload.scenario_key != platform.workload->profile().scenario_key)
    return suited_to(plan, *platform.other_workload);
  return platform.fallback && unmet_need(plan, platform.offers()) ? *platform.fallback : platform;
}

const Platform& workload_for_drill(const Scenario& scenario, Seed seed, Layout layout,
                                   const Platform& platform) {
  if (!platform.other_workload || !scenario.fits(seed, layout)) return platform;
  const WorkloadProfile profile = platform.workload->profile();
  if (!scenario.is_written_for(profile.scenario_key)) return *platform.other_workload;
  const Plan plan = scenario.plan(seed, layout, Difficulty::kEasy, profile);
  if (!why_unavailable(plan, platform) && fits_in_memory(plan, platform)) return platform;
  // If the other cannot run it either, this one's refusal says what is really missing.
  return needs_pytorch(scenario, layout) ? platform : *platform.other_workload;
}

bool needs_pytorch(const Scenario& scenario, Layout layout) {
  for (int variant = 0; variant < scenario.variants; ++variant) {
    if (!scenario.fits(variant, layout)) return false;
    const Plan plan = scenario.plan(variant, layout);
    const std::optional<Need> need = unmet_need(plan, plan.world.workload.offers);
    if (!need || need->capability != Capability::kPyTorch) return false;
  }
  return true;
}

std::optional<Plan> available_plan(const Scenario& scenario, Seed seed, Layout layout,
                                   const Platform& platform) {
  if (!scenario.fits(seed, layout)) return std::nullopt;
  const Platform& chosen = workload_for_drill(scenario, seed, layout, platform);
  Plan plan = scenario.plan(seed, layout, Difficulty::kEasy, chosen.workload->profile());
  if (why_unavailable(plan, chosen)) return std::nullopt;
  return plan;
}

Seed first_available_seed(const Scenario& scenario, Seed seed, Layout layout,
                          const Platform& platform) {
  for (Seed each = seed; each < seed + scenario.variants; ++each) {
    if (available_plan(scenario, each, layout, platform)) return each;
  }
  return seed;
}

}  // namespace rankdrill
