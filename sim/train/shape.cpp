#include "sim/train/shape.h"

namespace rankdrill {
namespace {

Index block_matrices(const ModelShape& s) { return Index{12} * s.layers * s.width * s.width; }

}  // namespace

ModelShape ModelShape::of(const Settings& settings, int world_size) {
  const std::string& precision = settings.precision;
  return {.vocabulary = kVocabulary,
          .layers = settings.layers,
          .width = settings.width,
          .heads = settings.heads,
          .sequence_length = settings.sequence_length,
          .precision = precision == "fp32"
                           ? Precision::kFp32
                           : (precision == "fp16" ? Precision::kFp16 : Precision::kBf16),
          .lora_rank = settings.lora_rank,
          .checkpointing = settings.activation_checkpointing,
          .shards = world_size / settings.replicas(world_size)};
}

Index ModelShape::parameters() const {
  const Index tables_and_gains = Index{2} * vocabulary + sequence_length + Index{2} * layers + 1;
  return tables_and_gains * width + block_matrices(*this);
}

MemoryUse memory_needed(const ModelShape& s, int sequences) {
  constexpr Index kFloat = 4;
  const Index number = bytes_of(s.precision);
  const Index width = s.width;
  const Index own = s.own_width();

  const Index base = s.parameters() - block_matrices(s) + block_matrices(s) / s.shards;
  const Index adapters = Index{16} * s.layers * s.lora_rank * width;
  const Index trained = s.lora_rank > 0 ? adapters : base;

  // For each token.
  const Index scores = Index{s.own_heads()} * s.sequence_length;
  const Index inside_a_block = (3 * width + 12 * own + scores) * number + 2 * kFloat;
  const Index between_blocks = (s.layers + 1) * width * number;
  const Index ends = (width + s.vocabulary) * number + 5 * kFloat;
  const Index scratch =
      (width + 9 * own + scores + Index{2} * s.lora_rank) * number + width * kFloat;
  const Index per_token =
      (s.checkpointing ? 1 : s.layers) * inside_a_block + between_blocks + ends + scratch;

  MemoryUse use;
  use.bytes[MemoryUse::kWeights] = (base + adapters) * number;
  use.bytes[MemoryUse::kGradients] = trained * kFloat;
  use.bytes[MemoryUse::kOptimizer] = trained * kFloat * (number == kFloat ? 2 : 3);
  use.bytes[MemoryUse::kActivations] = per_token * sequences * s.sequence_length;
  return use;
}

}  // namespace rankdrill
