#include "sim/train/optimizer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rankdrill {

using namespace kernels;

double learning_rate_at(const Settings& settings, int step) {
  const double peak = settings.learning_rate;
  if (step >= settings.warmup_steps || peak == 0) return peak;
  const double progress = static_cast<double>(step) / settings.warmup_steps;
  if (settings.warmup_shape == "linear") return peak * progress;
  const double start = std::min(1e-3, peak / 10);
  return start * std::pow(peak / start, progress);
}

Optimizer::Optimizer(DeviceMemory& memory, Parameters& parameters, Settings settings)
    : device_(memory.device()),
      parameters_(parameters),
      settings_(std::move(settings)),
      means_(memory, parameters.size(), "optimizer state"),
      variances_(memory, parameters.size(), "optimizer state"),
      partial_sums_(memory, 256, "the gradient norm") {
  device_.launch(Fill{means_.size(), means_.data(), 0});
  device_.launch(Fill{variances_.size(), variances_.data(), 0});
}

double Optimizer::step(int step) {
  const double norm = gradient_norm();
  const bool clips = settings_.grad_clip > 0 && norm > settings_.grad_clip;
  const auto correction = [&](float beta) { return static_cast<float>(1 - std::pow(beta, step)); };
  device_.launch(AdamW{.count = parameters_.size(),
                       .learning_rate = static_cast<float>(learning_rate_at(settings_, step)),
                       .weight_decay = static_cast<float>(settings_.weight_decay),
                       .gradient_scale = clips ? static_cast<float>(settings_.grad_clip / norm) : 1,
                       .mean_correction = correction(AdamW::kBeta1),
                       .variance_correction = correction(AdamW::kBeta2),
                       .gradients = parameters_.gradients.data(),
                       .weights = parameters_.weights.data(),
                       .means = means_.data(),
                       .variances = variances_.data()});
  return norm;
}

double Optimizer::gradient_norm() {
  device_.launch(SumSquares{partial_sums_.size(), parameters_.size(), parameters_.gradients.data(),
                            partial_sums_.data()});
  const std::vector<double> sums = partial_sums_.download();
  return std::sqrt(std::accumulate(sums.begin(), sums.end(), 0.0));
}

}  // namespace rankdrill
