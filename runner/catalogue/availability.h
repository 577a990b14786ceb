// Which drills can run where: what a plan needs, held against what a platform offers.
#pragma once

#include <optional>
#include <string>

#include "runner/catalogue/scenario.h"
#include "runner/platform/platform.h"

namespace rankdrill {

struct Need {
  Capability capability;
  std::string whose;  // "the fault 'ecc-error'".
};

// The first thing that the plan needs, to be run and judged, and that is not among these.
std::optional<Need> unmet_need(const Plan& plan, Capabilities offers);
// What its faults alone need of the workload and the hardware.
Capabilities needs_of_faults(const Plan& plan);

// That as a message, with what would do. It also covers anything that this machine lacks.
std::optional<std::string> why_unavailable(const Plan& plan, const Platform& platform);

// Of what `auto` chose, the workload that the plan was made for. If that is on real GPUs and they
// will not do, its fallback.
const Platform& suited_to(const Plan& plan, const Platform& platform);
const Platform& suited_to(const Plan&, Platform&&) = delete;
// The platform itself or, if it cannot run this drill or hold it in memory, its other workload.
const Platform& workload_for_drill(const Scenario& scenario, Seed seed, Layout layout,
                                   const Platform& platform);
const Platform& workload_for_drill(const Scenario&, Seed, Layout, Platform&&) = delete;
// Whether the built-in job cannot show this scenario's fault in any variant.
bool needs_pytorch(const Scenario& scenario, Layout layout = {});

// The seed's plan, if the layout can hold it and the platform can run it.
std::optional<Plan> available_plan(const Scenario& scenario, Seed seed, Layout layout,
                                   const Platform& platform);
// The first seed from this one whose variant the platform can run, or else this one.
Seed first_available_seed(const Scenario& scenario, Seed seed, Layout layout,
                          const Platform& platform);

}  // namespace rankdrill
