// All of the job's arithmetic except matrix products, written once for both devices.
//
// A kernel is `count` independent calls of its operator(). The CPU runs them in a loop and the GPU
// gives each a thread, so no two calls may write the same element. Matrices are row-major.
#pragma once

#include <cmath>
#include <cstdint>
#include <variant>

#ifdef __CUDACC__
#define RANKDRILL_KERNEL __host__ __device__
#else
#define RANKDRILL_KERNEL
#endif

namespace rankdrill::kernels {

using Index = std::int64_t;

// One call an element.
struct Fill {
  Index count;
  float* out;
  float value;
  RANKDRILL_KERNEL void operator()(Index i) const { out[i] = value; }
};

// One call an element.
struct Copy {
  Index count;
  const float* in;
  float* out;
  RANKDRILL_KERNEL void operator()(Index i) const { out[i] = in[i]; }
};

// One call a token: its embedding plus that of its position.
struct Embed {
  Index count, length, width;
  const std::int32_t* tokens;
  const float *token_table, *position_table;
  float* out;
  RANKDRILL_KERNEL void operator()(Index row) const {
    const float* token = token_table + tokens[row] * width;
    const float* position = position_table + row % length * width;
    for (Index c = 0; c < width; ++c) out[row * width + c] = token[c] + position[c];
  }
};

// One call a column, because rows with the same token add to the same entry.
struct EmbedBackward {
  Index count, length, rows;
  const std::int32_t* tokens;
  const float* d_out;
  float *d_token_table, *d_position_table;
  RANKDRILL_KERNEL void operator()(Index c) const {
    for (Index row = 0; row < rows; ++row) {
      d_token_table[tokens[row] * count + c] += d_out[row * count + c];
      d_position_table[row % length * count + c] += d_out[row * count + c];
    }
  }
};

// One call a row: out = in / rms(in) * gain. Keeps 1 / rms for the backward pass.
struct RmsNorm {
  Index count, width;
  const float *in, *gain;
  float *out, *inverse_rms;
  RANKDRILL_KERNEL void operator()(Index row) const {
    const float* x = in + row * width;
    float squares = 0;
    for (Index c = 0; c < width; ++c) squares += x[c] * x[c];
    const float scale = 1 / sqrtf(squares / static_cast<float>(width) + 1e-5F);
    for (Index c = 0; c < width; ++c) out[row * width + c] = x[c] * scale * gain[c];
    inverse_rms[row] = scale;
  }
};

// One call a row. Adds to `d_in`, which already holds the residual path's gradient.
struct RmsNormBackward {
  Index count, width;
  const float *in, *gain, *inverse_rms, *d_out;
  float* d_in;
  RANKDRILL_KERNEL void operator()(Index row) const {
    const float* x = in + row * width;
    const float* dy = d_out + row * width;
    const float scale = inverse_rms[row];
    float dot = 0;
    for (Index c = 0; c < width; ++c) dot += dy[c] * gain[c] * x[c];
    const float pull = dot * scale * scale / static_cast<float>(width);
    for (Index c = 0; c < width; ++c) {
      d_in[row * width + c] += scale * (dy[c] * gain[c] - x[c] * pull);
    }
  }
};

// One call a column.
struct RmsNormGainBackward {
  Index count, rows;
  const float *in, *inverse_rms, *d_out;
  float* d_gain;
  RANKDRILL_KERNEL void operator()(Index c) const {
    float sum = 0;
    for (Index row = 0; row < rows; ++row) {
      sum += d_out[row * count + c] * in[row * count + c] * inverse_rms[row];
    }
    d_gain[c] += sum;
  }
};

// One call a token. Moves between [sequence, position, part, head, column] ("joined") and
// [part, sequence, head, position, column] ("split"), where each head is a matrix of its own.
// The parts are query, key and value, or just one.
struct MoveHeads {
  enum Direction { kSplit, kJoin };
  Index count, length, parts, heads, head_width;
  Direction direction;
  const float* in;
  float* out;
  RANKDRILL_KERNEL void operator()(Index row) const {
    for (Index part = 0; part < parts; ++part) {
      for (Index head = 0; head < heads; ++head) {
        const Index joined = ((row * parts + part) * heads + head) * head_width;
        const Index matrix = (part * (count / length) + row / length) * heads + head;
        const Index split = (matrix * length + row % length) * head_width;
        const float* from = in + (direction == kSplit ? joined : split);
        float* to = out + (direction == kSplit ? split : joined);
        for (Index c = 0; c < head_width; ++c) to[c] = from[c];
      }
    }
  }
};

// Turns `row` into probabilities and returns the log of the sum of its exponentials.
RANKDRILL_KERNEL inline float softmax(float* row, Index size) {
  float largest = row[0];
  for (Index i = 1; i < size; ++i) largest = row[i] > largest ? row[i] : largest;
  float sum = 0;
  for (Index i = 0; i < size; ++i) {
    row[i] = expf(row[i] - largest);
    sum += row[i];
  }
  for (Index i = 0; i < size; ++i) row[i] /= sum;
  return largest + logf(sum);
}

// One call a row of scores, in place. A position attends to itself and to earlier ones.
struct CausalSoftmax {
  Index count, length;
  float* scores;
  RANKDRILL_KERNEL void operator()(Index row) const {
    const Index visible = row % length + 1;
    softmax(scores + row * length, visible);
    for (Index i = visible; i < length; ++i) scores[row * length + i] = 0;
  }
};

// One call a row, in place: from the gradient of the probabilities to that of the scores.
struct SoftmaxBackward {
  Index count, length;
  const float* probabilities;
  float* gradient;
  RANKDRILL_KERNEL void operator()(Index row) const {
    const float* p = probabilities + row * length;
    float* d = gradient + row * length;
    float dot = 0;
    for (Index i = 0; i < length; ++i) dot += p[i] * d[i];
    for (Index i = 0; i < length; ++i) d[i] = p[i] * (d[i] - dot);
  }
};

// One call an element.
struct Silu {
  Index count;
  const float* in;
  float* out;
  RANKDRILL_KERNEL void operator()(Index i) const { out[i] = in[i] / (1 + expf(-in[i])); }
};

// One call an element, in place.
struct SiluBackward {
  Index count;
  const float* in;
  float* gradient;
  RANKDRILL_KERNEL void operator()(Index i) const {
    const float sigmoid = 1 / (1 + expf(-in[i]));
    gradient[i] *= sigmoid * (1 + in[i] * (1 - sigmoid));
  }
};

// One call a token. Writes its loss, and replaces its logits with `weight` times their gradient.
struct CrossEntropy {
  Index count, vocabulary;
  const std::int32_t* targets;
  float weight;
  float *logits, *losses;
  RANKDRILL_KERNEL void operator()(Index row) const {
    float* z = logits + row * vocabulary;
    const float target_logit = z[targets[row]];
    losses[row] = softmax(z, vocabulary) - target_logit;
    z[targets[row]] -= 1;
    for (Index i = 0; i < vocabulary; ++i) z[i] *= weight;
  }
};

// One call a partial sum, which the host adds up.
struct SumSquares {
  Index count, size;
  const float* in;
  double* sums;
  RANKDRILL_KERNEL void operator()(Index part) const {
    double sum = 0;
    for (Index i = size * part / count, end = size * (part + 1) / count; i < end; ++i) {
      sum += static_cast<double>(in[i]) * in[i];
    }
    sums[part] = sum;
  }
};

// One call a weight.
struct AdamW {
  static constexpr float kBeta1 = 0.9F, kBeta2 = 0.95F, kEpsilon = 1e-8F;
  Index count;
  float learning_rate, weight_decay, gradient_scale;
  float mean_correction, variance_correction;  // 1 - beta^step
  const float* gradients;
  float *weights, *means, *variances;
  RANKDRILL_KERNEL void operator()(Index i) const {
    const float g = gradients[i] * gradient_scale;
    means[i] = kBeta1 * means[i] + (1 - kBeta1) * g;
    variances[i] = kBeta2 * variances[i] + (1 - kBeta2) * g * g;
    const float direction =
        means[i] / mean_correction / (sqrtf(variances[i] / variance_correction) + kEpsilon);
    weights[i] -= learning_rate * (direction + weight_decay * weights[i]);
  }
};

using Kernel = std::variant<Fill, Copy, Embed, EmbedBackward, RmsNorm, RmsNormBackward,
                            RmsNormGainBackward, MoveHeads, CausalSoftmax, SoftmaxBackward, Silu,
                            SiluBackward, CrossEntropy, SumSquares, AdamW>;

}  // namespace rankdrill::kernels
