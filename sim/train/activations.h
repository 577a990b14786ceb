// What a forward pass keeps for the backward pass, and that pass's scratch space.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/device/memory.h"
#include "sim/settings.h"

namespace rankdrill {

struct NormActivations {
  Buffer<float> input, output, inverse_rms;
};

struct BlockActivations {
  NormActivations attention_norm;  // Its input is the block's.
  Buffer<float> heads;             // Queries, keys and values, split by head.
  Buffer<float> attention;         // Probabilities.
  Buffer<float> mixed;             // The heads' outputs, joined.
  NormActivations mlp_norm;
  Buffer<float> expanded, activated;
};

struct Activations {
  // Throws OutOfMemory.
  Activations(DeviceMemory& memory, const Settings& settings, int sequences, int length);

  int sequences, length;
  int rows;  // One for each token.
  Buffer<std::int32_t> tokens, targets;
  std::vector<BlockActivations> blocks;
  NormActivations final_norm;
  Buffer<float> logits, losses;

  // Shared by all blocks.
  Buffer<float> d_residual, d_attention, d_heads;
  Buffer<float> narrow, narrow_split;  // rows x width
  Buffer<float> wide;                  // rows x 4 width
};

}  // namespace rankdrill
