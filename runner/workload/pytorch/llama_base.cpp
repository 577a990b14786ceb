#include "runner/workload/pytorch/llama_base.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/random.h"
#include "sim/device/host_math.h"
#include "sim/train/language.h"

namespace rankdrill {
namespace {

constexpr int kMlpWidths = 3;
constexpr float kEmbeddingSize = 0.25F, kBlockWeightSize = 0.02F;

// Tensors in bf16, in the format of https://github.com/huggingface/safetensors.
class Safetensors {
 public:
  void add(const std::string& name, const std::vector<int>& shape,
           const std::vector<float>& values) {
    const std::size_t start = data_.size();
    for (const float value : values) append_little_endian(data_, host::to_bf16(value), 2);
    header_[name] = {{"dtype", "BF16"}, {"shape", shape}, {"data_offsets", {start, data_.size()}}};
  }

  std::string bytes() const {
    std::string header = header_.dump();
    header.resize((header.size() + 7) / 8 * 8, ' ');  // So that the tensors are aligned.
    std::string file;
    append_little_endian(file, header.size(), 8);
    return file + header + data_;
  }

 private:
  static void append_little_endian(std::string& to, std::uint64_t value, int bytes) {
    for (int i = 0; i < bytes; ++i, value >>= 8U) to.push_back(static_cast<char>(value & 0xffU));
  }

  nlohmann::json header_ = {{"__metadata__", {{"format", "pt"}}}};
  std::string data_;
};

// Each is `size` or its negative.
std::vector<float> random_signs(Random& random, int count, float size) {
  std::vector<float> values(count);
  for (float& value : values) value = random.next() % 2 == 0 ? size : -size;
  return values;
}

// A token's row is the sum of the embeddings of those that it follows, weighted by the logarithm
// of how often. Random embeddings are nearly orthogonal, so each then brings out its own
// successors.
std::vector<float> fit_output_layer(const std::vector<float>& embeddings, int width,
                                    Random& random) {
  constexpr int kSamples = 1000;
  constexpr int kSampleTokens = 4;
  std::array<std::array<int, kVocabulary>, kVocabulary> follows{};
  std::array<int, kVocabulary> seen{};
  const Language language = Language::of_base();
  for (int sample = 0; sample < kSamples; ++sample) {
    const std::string text = language.sample(random, kSampleTokens);
    for (int i = 1; i < kSampleTokens; ++i) {
      const auto last = static_cast<unsigned char>(text[i - 1]);
      ++follows.at(last).at(static_cast<unsigned char>(text[i]));
      ++seen.at(last);
    }
  }

  constexpr float kOddsOfACertainty = 100;  // Against a token that was never seen to follow.
  const auto columns = static_cast<std::size_t>(width);
  std::vector<float> rows(kVocabulary * columns);
  for (std::size_t last = 0; last < kVocabulary; ++last) {
    for (std::size_t next = 0; next < kVocabulary; ++next) {
      if (follows[last][next] == 0) continue;
      const float share = static_cast<float>(follows[last][next]) / static_cast<float>(seen[last]);
      const float weight =
          std::log1p(kOddsOfACertainty * share) / kEmbeddingSize / static_cast<float>(width);
      for (std::size_t i = 0; i < columns; ++i)
        rows[next * columns + i] += weight * embeddings[last * columns + i];
    }
  }
  return rows;
}

std::string llama_weights(const Settings& settings) {
  const int width = settings.width;
  Random random(0, "llama");
  Safetensors file;
  const auto add_norm = [&](const std::string& name) {
    file.add(name + ".weight", {width}, std::vector<float>(width, 1));
  };
  const auto add_linear = [&](const std::string& name, int outputs, int inputs) {
    file.add(name + ".weight", {outputs, inputs},
             random_signs(random, outputs * inputs, kBlockWeightSize));
  };

  const std::vector<float> embeddings = random_signs(random, kVocabulary * width, kEmbeddingSize);
  file.add("model.embed_tokens.weight", {kVocabulary, width}, embeddings);
  file.add("lm_head.weight", {kVocabulary, width}, fit_output_layer(embeddings, width, random));
  add_norm("model.norm");
  for (int layer = 0; layer < settings.layers; ++layer) {
    const std::string block = fmt::format("model.layers.{}.", layer);
    add_norm(block + "input_layernorm");
    add_norm(block + "post_attention_layernorm");
    for (const char letter : {'q', 'k', 'v', 'o'})
      add_linear(fmt::format("{}self_attn.{}_proj", block, letter), width, width);
    add_linear(block + "mlp.gate_proj", kMlpWidths * width, width);
    add_linear(block + "mlp.up_proj", kMlpWidths * width, width);
    add_linear(block + "mlp.down_proj", width, kMlpWidths * width);
  }
  return file.bytes();
}

}  // namespace

std::map<std::string, std::string> llama_base_files(const Settings& settings) {
  const nlohmann::json config = {{"architectures", {"LlamaForCausalLM"}},
                                 {"model_type", "llama"},
                                 {"dtype", "bfloat16"},
                                 {"vocab_size", kVocabulary},
                                 {"hidden_size", settings.width},
                                 {"intermediate_size", kMlpWidths * settings.width},
                                 {"num_hidden_layers", settings.layers},
                                 {"num_attention_heads", settings.heads},
                                 {"num_key_value_heads", settings.heads},
                                 {"max_position_embeddings", 2048},
                                 {"tie_word_embeddings", false},
                                 {"use_cache", false}};
  return {{"config.json", config.dump(2) + "\n"}, {"model.safetensors", llama_weights(settings)}};
}

}  // namespace rankdrill
