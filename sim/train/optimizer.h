// AdamW, with gradient clipping and a warm-up.
#pragma once

#include "sim/train/parameters.h"

namespace rankdrill {

// Steps count from 1. A linear warm-up starts near 0; an exponential one starts at 1e-3, or at a
// tenth of the learning rate if that is lower.
double learning_rate_at(const Settings& settings, int step);

class Optimizer {
 public:
  Optimizer(DeviceMemory& memory, Parameters& parameters, Settings settings);

  // Updates the weights, and returns the norm that the gradients had before clipping.
  double step(int step);

  Buffer<float>& means() { return means_; }
  Buffer<float>& variances() { return variances_; }

 private:
  double gradient_norm();

  Device& device_;
  Parameters& parameters_;
  Settings settings_;
  Buffer<float> means_, variances_;
  Buffer<double> partial_sums_;
};

}  // namespace rankdrill
