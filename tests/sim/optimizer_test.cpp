#include "sim/train/optimizer.h"

#include <cmath>
#include <numeric>

#include "tests/support/device_test.h"

namespace rankdrill {
namespace {

TEST_F(DeviceTest, OptimizerMatchesPlainAdamWWithClipping) {
  const Settings settings{
      .layers = 1, .width = 8, .learning_rate = 0.01, .warmup_steps = 2, .grad_clip = 5};
  Parameters parameters(*memory, ModelShape::of(settings), 0, {});
  Optimizer optimizer(*memory, parameters, settings);
  const std::vector<float> start = parameters.master.download();
  std::vector<double> weights(start.begin(), start.end());
  std::vector<double> means(weights.size());
  std::vector<double> variances(weights.size());

  for (int step = 1; step <= 4; ++step) {
    const std::vector<float> gradients = noise(weights.size(), step % 2 == 0 ? 1 : 0.01);
    const double norm =
        std::sqrt(std::inner_product(gradients.begin(), gradients.end(), gradients.begin(), 0.0));
    parameters.gradients.upload(gradients);
    EXPECT_NEAR(optimizer.step(step), norm, 1e-5 * norm);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double g = gradients[i] * std::min(1.0, 5 / norm);
      const double rate = step == 1 ? 0.005 : 0.01;
      means[i] = 0.9 * means[i] + 0.1 * g;
      variances[i] = 0.95 * variances[i] + 0.05 * g * g;
      weights[i] *= 1 - rate * 0.1;
      weights[i] -= rate * means[i] / (1 - std::pow(0.9, step)) /
                    (std::sqrt(variances[i] / (1 - std::pow(0.95, step))) + 1e-8);
    }
  }
  const std::vector<float> result = parameters.master.download();
  for (std::size_t i = 0; i < weights.size(); ++i) ASSERT_NEAR(result[i], weights[i], 1e-6) << i;
}

TEST_F(DeviceTest, AnFp16OverflowSkipsTheStepAndHalvesTheScaleWhichLaterGrowsAgain) {
  const Settings settings{.layers = 1, .width = 8, .precision = "fp16"};
  Parameters parameters(*memory, ModelShape::of(settings), 0, {});
  Optimizer optimizer(*memory, parameters, settings);
  const std::vector<float> start = parameters.master.download();
  std::vector<float> gradients(start.size());
  gradients[3] = INFINITY;
  parameters.gradients.upload(gradients);
  optimizer.step(1);
  EXPECT_EQ(parameters.master.download(), start);
  EXPECT_EQ(optimizer.loss_scale(), 32'768);

  gradients[3] = 32'768;
  parameters.gradients.upload(gradients);
  EXPECT_EQ(optimizer.step(2), 1);
  EXPECT_LT(parameters.master.download()[3], start[3]);
  for (int step = 3; step <= 201; ++step) optimizer.step(step);
  EXPECT_EQ(optimizer.loss_scale(), 65'536);
}

TEST(WarmUp, AnExponentialOneClimbsByEqualFactors) {
  const Settings settings{.learning_rate = 1, .warmup_steps = 3, .warmup_shape = "exponential"};
  EXPECT_NEAR(learning_rate_at(settings, 1), 0.01, 1e-12);
  EXPECT_NEAR(learning_rate_at(settings, 2), 0.1, 1e-12);
  EXPECT_EQ(learning_rate_at(settings, 9), 1);
}

}  // namespace
}  // namespace rankdrill
