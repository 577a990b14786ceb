#include "sim/train/model.h"

#include <cmath>

#include "tests/support/device_test.h"

namespace rankdrill {
namespace {

// Awkward sizes, so that no two dimensions can be mistaken for each other.
const Settings kSmall{.sequence_length = 7, .layers = 2, .width = 12, .heads = 3};

class ModelTest : public DeviceTest {
 protected:
  Batch random_batch(int sequences, int length) {
    Batch batch{.sequences = sequences, .length = length};
    for (int i = 0; i < sequences * length; ++i) {
      batch.tokens.push_back(random.between(0, 9));
      batch.targets.push_back(random.between(0, kVocabulary - 1));
    }
    return batch;
  }

  // Large enough that attention is far from uniform and every path carries a gradient.
  std::vector<float> roughen(Model& model) {
    std::vector<float> weights = model.parameters().weights.download();
    for (float& weight : weights) weight += noise(1, 0.3)[0];
    model.parameters().weights.upload(weights);
    return weights;
  }

  static std::vector<float> gradients(Model& model, const std::vector<Batch>& batches) {
    model.zero_gradients();
    for (const Batch& batch : batches) {
      model.forward(batch, 1 / static_cast<float>(batches.size()));
      model.backward();
    }
    return model.parameters().gradients.download();
  }
};

TEST_F(ModelTest, GradientsMatchFiniteDifferences) {
  Model model(*memory, kSmall, 1);
  const std::vector<float> weights = roughen(model);
  const Batch batch = random_batch(2, 5);
  const std::vector<float> analytic = gradients(model, {batch});
  const auto loss_with = [&](Index i, float change) {
    std::vector<float> moved = weights;
    moved[i] += change;
    model.parameters().weights.upload(moved);
    return static_cast<double>(model.forward(batch, 1));
  };

  constexpr float kStep = 4e-3F;
  for (const Tensor& tensor : model.parameters().all) {
    double error = 0;
    double size = 0;
    for (Index i = tensor.offset; i < tensor.offset + tensor.size(); ++i) {
      const double numeric = (loss_with(i, kStep) - loss_with(i, -kStep)) / (2 * kStep);
      EXPECT_NEAR(analytic[i], numeric, 3e-4 + 2e-3 * std::abs(numeric)) << tensor.name << " " << i;
      error += std::pow(analytic[i] - numeric, 2);
      size += numeric * numeric;
    }
    EXPECT_LT(std::sqrt(error / size), 5e-3) << tensor.name;
  }
}

TEST_F(ModelTest, StartsAsABlindGuess) {
  Model model(*memory, kSmall, 1);
  EXPECT_NEAR(model.forward(random_batch(4, 7), 1), std::log(kVocabulary), 0.05);
}

TEST_F(ModelTest, APositionCannotSeeLaterTokens) {
  Model model(*memory, kSmall, 1);
  roughen(model);
  // How much the first target matters depends on the first position's output alone.
  const auto first_target_effect = [&](Batch batch) {
    const float before = model.forward(batch, 1);
    batch.targets[0] = (batch.targets[0] + 1) % kVocabulary;
    return model.forward(batch, 1) - before;
  };
  Batch batch = random_batch(1, 4);
  const float effect = first_target_effect(batch);
  batch.tokens[1] += 10;
  EXPECT_NEAR(first_target_effect(batch), effect, 2e-6);
  batch.tokens[0] += 10;
  EXPECT_GT(std::abs(first_target_effect(batch) - effect), 1e-3);
}

TEST_F(ModelTest, TwoMicroBatchesGiveTheGradientOfTheirUnion) {
  Model model(*memory, kSmall, 1);
  roughen(model);
  const Batch first = random_batch(2, 7);
  const Batch second = random_batch(2, 7);
  Batch both = first;
  both.sequences = 4;
  both.tokens.insert(both.tokens.end(), second.tokens.begin(), second.tokens.end());
  both.targets.insert(both.targets.end(), second.targets.begin(), second.targets.end());
  EXPECT_THAT(gradients(model, {first, second}),
              testing::Pointwise(testing::FloatNear(1e-5F), gradients(model, {both})));
}

}  // namespace
}  // namespace rankdrill
