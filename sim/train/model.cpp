#include "sim/train/model.h"

#include <cmath>
#include <numeric>

#include "sim/device/matmul.h"

namespace rankdrill {
namespace {

using namespace kernels;

// The matrices of one attention layer: one of each for every sequence and head.
struct Heads {
  Heads(const Settings& settings, const Activations& active, const BlockActivations& saved)
      : count(active.sequences * settings.heads),
        length(active.length),
        width(settings.width / settings.heads),
        part_size(Index{active.rows} * settings.width),
        scale(1 / std::sqrt(static_cast<float>(width))),
        query(per_token(saved.heads.data())),
        key(per_token(query.data + part_size)),
        value(per_token(key.data + part_size)),
        attention(per_pair(saved.attention.data())) {}

  Matrix per_token(const float* data) const { return {data, length, width}; }
  Matrix per_pair(const float* data) const { return {data, length, length}; }

  int count, length, width;
  Index part_size;
  float scale;
  Matrix query, key, value, attention;
};

}  // namespace

Model::Model(DeviceMemory& memory, const Settings& settings, int seed)
    : memory_(memory),
      device_(memory.device()),
      settings_(settings),
      parameters_(memory, settings, seed) {}

float Model::forward(const Batch& batch, float share) {
  if (!active_ || active_->sequences != batch.sequences || active_->length != batch.length) {
    active_.emplace(memory_, settings_, batch.sequences, batch.length);
  }
  Activations& a = *active_;
  const Parameters& p = parameters_;
  a.tokens.upload(batch.tokens);
  a.targets.upload(batch.targets);

  device_.launch(Embed{a.rows, a.length, settings_.width, a.tokens.data(), p.weight(p.token_table),
                       p.weight(p.position_table), a.blocks[0].attention_norm.input.data()});
  for (std::size_t i = 0; i < a.blocks.size(); ++i) {
    const auto& next = i + 1 < a.blocks.size() ? a.blocks[i + 1].attention_norm : a.final_norm;
    attention(p.blocks[i], a.blocks[i]);
    mlp(p.blocks[i], a.blocks[i], next.input.data());
  }
  norm(a.final_norm, p.final_gain);
  linear(a.final_norm.output.data(), p.head, a.logits.data());
  device_.launch(CrossEntropy{a.rows, kVocabulary, a.targets.data(),
                              share / static_cast<float>(a.rows), a.logits.data(),
                              a.losses.data()});

  const std::vector<float> losses = a.losses.download();
  return static_cast<float>(std::accumulate(losses.begin(), losses.end(), 0.0) / a.rows);
}

void Model::backward() {
  const Activations& a = active_.value();
  const Parameters& p = parameters_;
  device_.launch(Fill{a.d_residual.size(), a.d_residual.data(), 0});
  linear_backward(a.final_norm.output.data(), p.head, a.logits.data(), a.narrow.data());
  norm_backward(a.final_norm, p.final_gain, a.narrow.data());
  for (std::size_t i = a.blocks.size(); i-- > 0;) {
    mlp_backward(p.blocks[i], a.blocks[i]);
    attention_backward(p.blocks[i], a.blocks[i]);
  }
  device_.launch(EmbedBackward{settings_.width, a.length, a.rows, a.tokens.data(),
                               a.d_residual.data(), p.gradient(p.token_table),
                               p.gradient(p.position_table)});
}

void Model::zero_gradients() {
  device_.launch(Fill{parameters_.size(), parameters_.gradients.data(), 0});
}

void Model::attention(const BlockTensors& tensors, const BlockActivations& saved) {
  const Activations& a = *active_;
  const Heads h(settings_, a, saved);
  norm(saved.attention_norm, tensors.attention_gain);
  linear(saved.attention_norm.output.data(), tensors.query_key_value, a.wide.data());
  move_heads(MoveHeads::kSplit, 3, a.wide.data(), saved.heads.data());

  matmul(device_, saved.attention.data(), h.query, h.key.transposed(), {h.count, h.scale});
  device_.launch(CausalSoftmax{Index{h.count} * h.length, h.length, saved.attention.data()});
  matmul(device_, a.narrow_split.data(), h.attention, h.value, {h.count});
  move_heads(MoveHeads::kJoin, 1, a.narrow_split.data(), saved.mixed.data());

  float* out = saved.mlp_norm.input.data();
  device_.launch(Copy{h.part_size, saved.attention_norm.input.data(), out});
  linear(saved.mixed.data(), tensors.attention_out, out, /*accumulate=*/true);
}

void Model::attention_backward(const BlockTensors& tensors, const BlockActivations& saved) {
  const Activations& a = *active_;
  const Heads h(settings_, a, saved);
  linear_backward(saved.mixed.data(), tensors.attention_out, a.d_residual.data(), a.narrow.data());
  move_heads(MoveHeads::kSplit, 1, a.narrow.data(), a.narrow_split.data());

  const Matrix d_mixed = h.per_token(a.narrow_split.data());
  const Matrix d_scores = h.per_pair(a.d_attention.data());
  float* d_query = a.d_heads.data();
  float* d_key = d_query + h.part_size;
  float* d_value = d_key + h.part_size;
  matmul(device_, d_value, h.attention.transposed(), d_mixed, {h.count});
  matmul(device_, a.d_attention.data(), d_mixed, h.value.transposed(), {h.count});
  device_.launch(
      SoftmaxBackward{Index{h.count} * h.length, h.length, h.attention.data, a.d_attention.data()});
  matmul(device_, d_query, d_scores, h.key, {h.count, h.scale});
  matmul(device_, d_key, d_scores.transposed(), h.query, {h.count, h.scale});

  move_heads(MoveHeads::kJoin, 3, a.d_heads.data(), a.wide.data());
  linear_backward(saved.attention_norm.output.data(), tensors.query_key_value, a.wide.data(),
                  a.narrow.data());
  norm_backward(saved.attention_norm, tensors.attention_gain, a.narrow.data());
}

void Model::mlp(const BlockTensors& tensors, const BlockActivations& saved, float* out) {
  norm(saved.mlp_norm, tensors.mlp_gain);
  linear(saved.mlp_norm.output.data(), tensors.mlp_up, saved.expanded.data());
  device_.launch(Silu{saved.expanded.size(), saved.expanded.data(), saved.activated.data()});
  device_.launch(Copy{saved.mlp_norm.input.size(), saved.mlp_norm.input.data(), out});
  linear(saved.activated.data(), tensors.mlp_down, out, /*accumulate=*/true);
}

void Model::mlp_backward(const BlockTensors& tensors, const BlockActivations& saved) {
  const Activations& a = *active_;
  linear_backward(saved.activated.data(), tensors.mlp_down, a.d_residual.data(), a.wide.data());
  device_.launch(SiluBackward{saved.expanded.size(), saved.expanded.data(), a.wide.data()});
  linear_backward(saved.mlp_norm.output.data(), tensors.mlp_up, a.wide.data(), a.narrow.data());
  norm_backward(saved.mlp_norm, tensors.mlp_gain, a.narrow.data());
}

void Model::linear(const float* in, const Tensor& weight, float* out, bool accumulate) {
  matmul(device_, out, {in, active_->rows, weight.rows},
         {parameters_.weight(weight), weight.rows, weight.columns}, {.accumulate = accumulate});
}

void Model::linear_backward(const float* in, const Tensor& weight, const float* d_out,
                            float* d_in) {
  const Matrix x{in, active_->rows, weight.rows};
  const Matrix w{parameters_.weight(weight), weight.rows, weight.columns};
  const Matrix dy{d_out, active_->rows, weight.columns};
  matmul(device_, parameters_.gradient(weight), x.transposed(), dy, {.accumulate = true});
  matmul(device_, d_in, dy, w.transposed());
}

void Model::norm(const NormActivations& saved, const Tensor& gain) {
  device_.launch(RmsNorm{active_->rows, settings_.width, saved.input.data(),
                         parameters_.weight(gain), saved.output.data(), saved.inverse_rms.data()});
}

void Model::norm_backward(const NormActivations& saved, const Tensor& gain, const float* d_out) {
  device_.launch(RmsNormGainBackward{settings_.width, active_->rows, saved.input.data(),
                                     saved.inverse_rms.data(), d_out, parameters_.gradient(gain)});
  device_.launch(RmsNormBackward{active_->rows, settings_.width, saved.input.data(),
                                 parameters_.weight(gain), saved.inverse_rms.data(), d_out,
                                 active_->d_residual.data()});
}

void Model::move_heads(MoveHeads::Direction direction, int parts, const float* in, float* out) {
  device_.launch(MoveHeads{active_->rows, active_->length, parts, settings_.heads,
                           settings_.width / settings_.heads, direction, in, out});
}

}  // namespace rankdrill
