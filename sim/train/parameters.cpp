#include "sim/train/parameters.h"

#include <fmt/format.h>

#include "base/random.h"
#include "sim/train/corpus.h"

namespace rankdrill {

Parameters::Parameters(DeviceMemory& memory, const Settings& settings, int seed) {
  const int width = settings.width;
  Index total = 0;
  const auto add = [&](std::string name, int rows, int columns) {
    all.push_back({std::move(name), total, rows, columns});
    total += all.back().size();
    return all.back();
  };

  token_table = add("tokens", kVocabulary, width);
  position_table = add("positions", settings.sequence_length, width);
  for (int layer = 0; layer < settings.layers; ++layer) {
    const std::string block = fmt::format("block{}.", layer);
    blocks.push_back({.attention_gain = add(block + "attention.gain", 1, width),
                      .query_key_value = add(block + "attention.in", width, 3 * width),
                      .attention_out = add(block + "attention.out", width, width),
                      .mlp_gain = add(block + "mlp.gain", 1, width),
                      .mlp_up = add(block + "mlp.up", width, 4 * width),
                      .mlp_down = add(block + "mlp.down", 4 * width, width)});
  }
  final_gain = add("final.gain", 1, width);
  head = add("head", width, kVocabulary);

  weights = {memory, total, "weights"};
  gradients = {memory, total, "gradients"};

  constexpr double kSpread = 0.02;
  Random random(seed, "weights");
  std::vector<float> values;
  values.reserve(total);
  for (const Tensor& tensor : all) {
    const bool is_gain = tensor.rows == 1;
    for (Index i = 0; i < tensor.size(); ++i) {
      values.push_back(is_gain ? 1 : static_cast<float>(kSpread * random.normal()));
    }
  }
  weights.upload(values);
}

}  // namespace rankdrill
