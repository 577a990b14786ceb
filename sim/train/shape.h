// The sizes of a model as one rank holds it, and the memory that they add up to.
#pragma once

#include "sim/device/memory_use.h"
#include "sim/device/numbers.h"
#include "sim/settings.h"

namespace rankdrill {

inline constexpr int kVocabulary = 64;

struct ModelShape {
  int vocabulary, layers, width, heads, sequence_length;
  Precision precision;
  int lora_rank;
  bool checkpointing;
  int shards;  // Tensor parallelism divides each block's heads and MLP among this many ranks.

  static ModelShape of(const Settings& settings, int world_size = 1);

  int own_width() const { return width / shards; }
  int own_heads() const { return heads / shards; }
  // Of the whole model, without adapters.
  Index parameters() const;
};

// Exactly what a rank allocates to train on micro batches of `sequences`. Debriefs use the same
// formula for a model of real size.
MemoryUse memory_needed(const ModelShape& shape, int sequences);

}  // namespace rankdrill
