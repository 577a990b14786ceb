// What an operator would cost a real GPU, for a node whose clocks are modelled.
#pragma once

#include "call.h"
#include "host_kernels.h"

namespace bridge {

// Whether costs are wanted at all. They are not for a user's own command.
bool has_modelled_clock();

// Of the elements that the tensor really has: a broadcast dimension counts once.
double bytes_in(const Tensor& tensor);

// Counts every operator's memory traffic, and the arithmetic of matrix products and attention.
// It is given arguments that no kernel has checked yet, so it accepts any.
class OperatorCost {
 public:
  explicit OperatorCost(const c10::OperatorHandle& op);

  // Before the kernel runs, and then after it.
  VirtualGpuWork of_arguments(const Call& call) const;
  void charge(VirtualGpuWork work, const Call& call) const;

 private:
  enum class Arithmetic { kNone, kProduct, kAttention, kAttentionBackward };

  Arithmetic arithmetic_ = Arithmetic::kNone;
  bool returns_new_tensors_;
  bool returns_to_host_;
};

}  // namespace bridge
