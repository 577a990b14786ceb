// Proves scenarios by running them: the fault shows, each cure cures, and no other fix does.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "runner/cluster/platform.h"
#include "runner/drill/scenario.h"

namespace rankdrill {

struct VerifyOptions {
  Seed first_seed = 1;
  std::optional<int> seeds;  // One for each look, if not given.
  bool faults_only = false;
  int jobs = 1;
  Layout layout;
};

struct Verdict {
  const Plan* plan;
  const Fix* fix;  // Null for the run of the fault alone.
  Strings problems;
  fs::path folder;  // Kept only if there are problems.
};

// Each run is a `rankdrill run` of its own, judged from the folder that it leaves.
void verify(const std::vector<Scenario>& scenarios, const Platform& platform,
            const VerifyOptions& options, const std::function<void(const Verdict&)>& on_verdict);

}  // namespace rankdrill
