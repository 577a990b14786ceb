// DDP keeps replicas equal only if they start equal and every step's gradients are averaged. A
// change to the code breaks one of the two, and no error follows. Nothing is staged.
#include <array>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string replica_drift(World& world, const Arguments& arguments) {
  struct Form {
    const char *patch, *sentence;
  };
  static constexpr std::array<Form, 3> kForms = {
      {{"replica-drift",
        "The forward pass was made to call the module inside the DDP wrapper, so no gradient is "
        "averaged."},
       {"replica-drift-no-sync",
        "Every micro batch was put under no_sync(), the last of each step too, so no gradient is "
        "averaged."},
       {"replica-drift-own-seed",
        "Each rank was made to draw its weights from a seed of its own, and DDP's first broadcast "
        "was turned off."}}};
  require_ddp(world, "how");
  const Form& form = kForms.at(arguments.choice("how", {"unwrapped", "no-sync", "own-seed"}));
  world.patches.push_back({0, {.name = form.patch}});
  return form.sentence;
}

}  // namespace rankdrill::faults
