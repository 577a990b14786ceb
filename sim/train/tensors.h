// Where each of the model's tensors lies: in the flat buffer of trained weights, or of frozen ones.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/train/shape.h"

namespace rankdrill {

// A linear layer's matrix is inputs x outputs.
struct Tensor {
  // How tensor parallelism divides it. kHeads divides the columns of each of three parts.
  enum Split { kWhole, kHeads, kColumns, kRows };
  std::string name;
  int rows, columns;  // Of this rank's part.
  Split split;
  bool trained;
  Index offset;

  Index size() const { return Index{rows} * columns; }
};

// LoRA adds x * down * up to a frozen layer's output.
struct Adapter {
  Tensor down, up;
};

struct Linear {
  Tensor weight;
  std::optional<Adapter> adapter;
};

struct BlockTensors {
  Tensor attention_gain, mlp_gain;
  Linear query_key_value, attention_out, mlp_up, mlp_down;
};

class Tensors {
 public:
  explicit Tensors(const ModelShape& shape);

  std::vector<Tensor> all;
  Tensor token_table, position_table, final_gain;
  Linear head;
  std::vector<BlockTensors> blocks;
  Index trained_size = 0, frozen_size = 0;
  Index whole_size = 0;  // The trained tensors that are not divided. They come first.

 private:
  Tensor add(std::string name, int rows, int columns, Tensor::Split split, bool trained);
};

}  // namespace rankdrill
