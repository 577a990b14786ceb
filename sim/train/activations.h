// What a forward pass keeps for the backward pass, and that pass's scratch space.
// memory_needed() in shape.h adds up the same buffers.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/device/memory.h"
#include "sim/train/shape.h"

namespace rankdrill {

struct NormActivations {
  Numbers output;
  Buffer<float> inverse_rms;
};

struct BlockActivations {
  NormActivations attention_norm;
  Numbers heads;      // Queries, keys and values, split by head.
  Numbers attention;  // Probabilities.
  Numbers mixed;      // The heads' outputs, joined.
  Numbers middle;     // The residual stream between attention and the MLP.
  NormActivations mlp_norm;
  Numbers expanded, activated;
};

struct Activations {
  // Throws OutOfMemory.
  Activations(DeviceMemory& memory, const ModelShape& shape, int sequences, int length);

  // With checkpointing all blocks share one set, which the backward pass fills again for each.
  const BlockActivations& inside(int block) const { return blocks[block % blocks.size()]; }

  int sequences, length;
  int rows;  // One for each token.
  Buffer<std::int32_t> tokens, targets;
  Buffer<float> weights, losses;
  std::vector<Numbers> residuals;  // Before each block, and after the last.
  std::vector<BlockActivations> blocks;
  NormActivations final_norm;
  Numbers logits;

  Numbers d_residual, d_attention, d_heads;
  Numbers d_mixed, split, wide;  // One, one and four own widths.
  Numbers low, d_low;            // An adapter's rank.
  Buffer<float> partial;         // A whole width, to be summed over the shards.
};

}  // namespace rankdrill
