#include "sim/train/tensors.h"

#include <fmt/format.h>

namespace rankdrill {

Tensors::Tensors(const ModelShape& shape) : blocks(shape.layers) {
  const int width = shape.width;
  const int own = shape.own_width();
  const bool trains_base = shape.lora_rank == 0;
  const auto whole = [&](std::string name, int rows, int columns) {
    return add(std::move(name), rows, columns, Tensor::kWhole, trains_base);
  };
  token_table = whole("tokens", shape.vocabulary, width);
  position_table = whole("positions", shape.sequence_length, width);
  head = {whole("head", width, shape.vocabulary)};
  final_gain = whole("final.gain", 1, width);
  for (int i = 0; i < shape.layers; ++i) {
    blocks[i].attention_gain = whole(fmt::format("block{}.attention.gain", i), 1, width);
    blocks[i].mlp_gain = whole(fmt::format("block{}.mlp.gain", i), 1, width);
  }
  whole_size = trained_size;

  for (int i = 0; i < shape.layers; ++i) {
    const auto linear = [&](const char* part, int rows, int columns, Tensor::Split split) {
      const std::string name = fmt::format("block{}.{}", i, part);
      Linear layer{add(name, rows, columns, split, trains_base)};
      if (!trains_base) {
        layer.adapter = {add(name + ".lora_down", rows, shape.lora_rank, Tensor::kWhole, true),
                         add(name + ".lora_up", shape.lora_rank, columns, Tensor::kWhole, true)};
      }
      return layer;
    };
    blocks[i].query_key_value = linear("attention.in", width, 3 * own, Tensor::kHeads);
    blocks[i].attention_out = linear("attention.out", own, width, Tensor::kRows);
    blocks[i].mlp_up = linear("mlp.in", width, 4 * own, Tensor::kColumns);
    blocks[i].mlp_down = linear("mlp.out", 4 * own, width, Tensor::kRows);
  }
}

Tensor Tensors::add(std::string name, int rows, int columns, Tensor::Split split, bool trained) {
  Index& end = trained ? trained_size : frozen_size;
  all.push_back({std::move(name), rows, columns, split, trained, end});
  end += all.back().size();
  return all.back();
}

}  // namespace rankdrill
