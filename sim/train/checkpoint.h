// Checkpoints: a step number and the buffers that training resumes from, under a CRC-32.
#pragma once

#include <optional>
#include <vector>

#include "base/files.h"
#include "sim/device/memory.h"

namespace rankdrill {

struct Weights {
  int step;
  std::vector<float> values;
};

void write_weights(const fs::path& file, const Weights& weights);
// Throws if the file is damaged or does not hold `count` values.
Weights read_weights(const fs::path& file, Index count);

using TrainingState = std::vector<Buffer<float>*>;

// Returns the new file. Keeps the one before it, and removes older ones.
fs::path save_checkpoint(const fs::path& folder, int step, const TrainingState& state);

std::optional<fs::path> newest_checkpoint(const fs::path& folder);

// Returns the step. Throws, and changes nothing, if the file is damaged or from another model.
int load_checkpoint(const fs::path& file, const TrainingState& state);

}  // namespace rankdrill
