#include "sim/train/activations.h"

#include <fmt/format.h>

namespace rankdrill {

Activations::Activations(DeviceMemory& memory, const ModelShape& shape, int sequences, int length)
    : sequences(sequences), length(length), rows(sequences * length) {
  const Index width = shape.width;
  const Index own = shape.own_width();
  const Index scores = Index{shape.own_heads()} * length;
  Purpose purpose{"", MemoryUse::kActivations};
  const auto begin = [&](std::string_view part) {
    purpose.text = fmt::format("activations of {} for {} x {} tokens", part, sequences, length);
  };
  const auto numbers = [&](Index columns) {
    return Numbers(memory, rows * columns, shape.precision, purpose);
  };
  const auto floats = [&](Index columns) { return Buffer<float>(memory, rows * columns, purpose); };
  const auto norm = [&] { return NormActivations{numbers(width), floats(1)}; };

  begin("the input");
  tokens = {memory, rows, purpose};
  targets = {memory, rows, purpose};
  weights = floats(1);
  for (int layer = 0; layer < shape.layers; ++layer) {
    begin(fmt::format("block {}", layer));
    residuals.push_back(numbers(width));
    if (shape.checkpointing && layer > 0) continue;
    blocks.push_back({.attention_norm = norm(),
                      .heads = numbers(3 * own),
                      .attention = numbers(scores),
                      .mixed = numbers(own),
                      .middle = numbers(width),
                      .mlp_norm = norm(),
                      .expanded = numbers(4 * own),
                      .activated = numbers(4 * own)});
  }
  begin("the output layer");
  residuals.push_back(numbers(width));
  final_norm = norm();
  logits = numbers(shape.vocabulary);
  losses = floats(1);

  begin("the backward pass");
  d_residual = numbers(width);
  d_attention = numbers(scores);
  d_heads = numbers(3 * own);
  d_mixed = numbers(own);
  split = numbers(own);
  wide = numbers(4 * own);
  low = numbers(shape.lora_rank);
  d_low = numbers(shape.lora_rank);
  partial = floats(width);
}

}  // namespace rankdrill
