// A decoder-only transformer: learned positions, and pre-norm blocks of causal self-attention and
// a SiLU MLP. It queues work on a Device and cannot tell which kind it has.
#pragma once

#include <optional>

#include "sim/train/activations.h"
#include "sim/train/corpus.h"
#include "sim/train/parameters.h"

namespace rankdrill {

class Model {
 public:
  Model(DeviceMemory& memory, const Settings& settings, int seed);

  // Returns the batch's mean loss. `share` is the batch's part of the global batch.
  float forward(const Batch& batch, float share);
  // Adds `share` times the gradient of the last forward pass's loss to the gradients.
  void backward();
  void zero_gradients();

  Parameters& parameters() { return parameters_; }

 private:
  // The backward steps keep the gradient of the residual stream in Activations::d_residual.
  void linear(const float* in, const Tensor& weight, float* out, bool accumulate = false);
  void linear_backward(const float* in, const Tensor& weight, const float* d_out, float* d_in);
  void norm(const NormActivations& saved, const Tensor& gain);
  void norm_backward(const NormActivations& saved, const Tensor& gain, const float* d_out);
  void attention(const BlockTensors& tensors, const BlockActivations& saved);
  void attention_backward(const BlockTensors& tensors, const BlockActivations& saved);
  void mlp(const BlockTensors& tensors, const BlockActivations& saved, float* out);
  void mlp_backward(const BlockTensors& tensors, const BlockActivations& saved);
  void move_heads(kernels::MoveHeads::Direction direction, int parts, const float* in, float* out);

  DeviceMemory& memory_;
  Device& device_;
  Settings settings_;
  Parameters parameters_;
  std::optional<Activations> active_;  // Kept until the batch changes shape.
};

}  // namespace rankdrill
