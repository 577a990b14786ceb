#include "sim/train/base_model.h"

#include <fmt/format.h>

#include "sim/train/language.h"
#include "sim/train/model.h"
#include "sim/train/optimizer.h"

namespace rankdrill {
namespace {
constexpr int kRecipe = 1;  // Raise it with any change here or to the layout of the weights.
constexpr int kSteps = 120, kTokensPerStep = 256;
}  // namespace

std::string base_model_name(const Settings& s) {
  return fmt::format("base{}-{}x{}x{}x{}.bin", kRecipe, s.layers, s.width, s.heads,
                     s.sequence_length);
}

void pretrain_base_model(Device& device, const Settings& settings, const fs::path& file) {
  const Settings recipe{.sequence_length = settings.sequence_length,
                        .layers = settings.layers,
                        .width = settings.width,
                        .heads = settings.heads};
  DeviceMemory memory(device, SIZE_MAX);
  Model model(memory, recipe, {});
  Optimizer optimizer(memory, model.parameters(), recipe);
  const Language language = Language::of_base();
  Random random(0, "pretraining");
  for (int step = 1; step <= kSteps; ++step) {
    Batch batch{.sequences = std::max(1, kTokensPerStep / recipe.sequence_length),
                .length = recipe.sequence_length};
    for (int i = 0; i < batch.sequences; ++i) batch.add(language.sample(random, batch.length + 1));
    model.zero_gradients();
    model.forward(batch, 1);
    model.backward();
    optimizer.step(step);
  }
  write_weights(file, {kSteps, model.parameters().master.download()});
}

std::vector<float> load_base_model(const Settings& settings, const fs::path& file) {
  return read_weights(file, ModelShape::of(settings).parameters()).values;
}

}  // namespace rankdrill
