#include "runner/catalogue/scheduler_key.h"

#include <fmt/format.h>

#include <cstddef>
#include <optional>

#include "base/random.h"
#include "runner/catalogue/variables.h"
#include "runner/catalogue/variant_key.h"

namespace rankdrill {

SchedulerPlan choose_scheduler(const std::vector<std::vector<Entry>>& stages, const World& world,
                               Seed seed) {
  Strings names = scheduler_names();
  names.emplace_back("any");
  std::optional<Scheduler> required = world.layout.scheduler;
  bool all_have_the_key = true;
  for (const std::vector<Entry>& layers : stages) {
    const auto key = innermost(layers, "scheduler");
    all_have_the_key = all_have_the_key && key;
    if (!key) continue;
    const std::size_t number = key->one_of(names);
    if (names[number] == "any") continue;
    if (required && name_of(*required) != names[number]) {
      key->fail(fmt::format("this scenario's scheduler is {}, and {} {}", names[number],
                            world.layout.scheduler ? "--scheduler is" : "the other stage's is",
                            name_of(*required)));
    }
    required = static_cast<Scheduler>(number);
  }
  const bool draws_slurm = all_have_the_key && Random(seed, "scheduler").between(0, 1) == 1;
  return {.kind = required.value_or(draws_slurm ? Scheduler::kSlurm : Scheduler::kNone),
          .is_optional = !required,
          .first_job_id = job_number(seed)};
}

}  // namespace rankdrill
