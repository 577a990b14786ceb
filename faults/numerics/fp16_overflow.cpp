// A model that was pretrained in bf16, and whose residual stream grew large there, is fine-tuned in
// fp16. Nothing injects the NaN: the values really round to infinity when they are stored.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string fp16_overflow(World& world, const Arguments& arguments) {
  world.settings.precision = "fp16";
  arguments.copy_to_setting("residual_scale", world);
  return fmt::format("The job was set to fp16, with a model whose residual stream is scaled by {}.",
                     world.settings.residual_scale);
}

}  // namespace rankdrill::faults
