#include "sim/train/activations.h"

#include <fmt/format.h>

#include "sim/train/corpus.h"

namespace rankdrill {

Activations::Activations(DeviceMemory& memory, const Settings& settings, int sequences, int length)
    : sequences(sequences), length(length), rows(sequences * length) {
  const int width = settings.width;
  std::string purpose;
  const auto begin = [&](std::string_view part) {
    purpose = fmt::format("activations of {} for {} x {} tokens", part, sequences, length);
  };
  const auto floats = [&](kernels::Index columns) {
    return Buffer<float>(memory, rows * columns, purpose);
  };
  const auto norm = [&] { return NormActivations{floats(width), floats(width), floats(1)}; };

  begin("the input");
  tokens = {memory, rows, purpose};
  targets = {memory, rows, purpose};
  const int scores = settings.heads * length;
  for (int layer = 0; layer < settings.layers; ++layer) {
    begin(fmt::format("block {}", layer));
    blocks.push_back({.attention_norm = norm(),
                      .heads = floats(3L * width),
                      .attention = floats(scores),
                      .mixed = floats(width),
                      .mlp_norm = norm(),
                      .expanded = floats(4L * width),
                      .activated = floats(4L * width)});
  }
  begin("the output layer");
  final_norm = norm();
  logits = floats(kVocabulary);
  losses = floats(1);

  begin("the backward pass");
  d_residual = floats(width);
  d_attention = floats(scores);
  d_heads = floats(3L * width);
  narrow = floats(width);
  narrow_split = floats(width);
  wide = floats(4L * width);
}

}  // namespace rankdrill
