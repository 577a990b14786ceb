// The model's weights and gradients, each in one flat buffer so that one collective moves them.
#pragma once

#include <string>
#include <vector>

#include "sim/device/memory.h"
#include "sim/settings.h"

namespace rankdrill {

using kernels::Index;

// One tensor's place in the flat buffers. A linear layer's is inputs x outputs.
struct Tensor {
  std::string name;
  Index offset;
  int rows, columns;

  Index size() const { return Index{rows} * columns; }
};

struct BlockTensors {
  Tensor attention_gain, query_key_value, attention_out, mlp_gain, mlp_up, mlp_down;
};

class Parameters {
 public:
  // The weights start at values drawn from `seed`.
  Parameters(DeviceMemory& memory, const Settings& settings, int seed);

  float* weight(const Tensor& tensor) const { return weights.data() + tensor.offset; }
  float* gradient(const Tensor& tensor) const { return gradients.data() + tensor.offset; }
  Index size() const { return weights.size(); }

  std::vector<Tensor> all;
  Tensor token_table, position_table;
  std::vector<BlockTensors> blocks;
  Tensor final_gain, head;
  Buffer<float> weights, gradients;
};

}  // namespace rankdrill
