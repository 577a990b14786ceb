// The kernel that stands in PyTorch's dispatcher where an operator's CUDA kernel did.
#pragma once

#include "cost.h"
#include "rules.h"

namespace bridge {

class BridgedOperator : public c10::OperatorKernel {
 public:
  // `key` is CUDA's dispatch key for one layout, and `cpu_key` is the CPU's.
  BridgedOperator(const c10::OperatorHandle& op, c10::DispatchKey key, c10::DispatchKey cpu_key,
                  Rule rule);

  void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys,
                  torch::jit::Stack* stack) const;

 private:
  bool find_device(Call& call) const;
  void compute(const Call& call) const;
  void run(const Call& call) const;

  Rule rule_;
  OperatorCost cost_;
  c10::DispatchKey cpu_key_;
  c10::KernelFunction cuda_kernel_;
  // If valid, allocates the results on the GPU and calls the `out` overload, which saves a copy.
  c10::KernelFunction through_out_;
  std::optional<size_t> generator_argument_;
  bool can_run_;
};

}  // namespace bridge
