#include "sim/train/corpus.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/random.h"
#include "sim/log.h"

namespace rankdrill {
namespace {

constexpr int kStepsPerShard = 5;
constexpr int kLargestShard = 1 << 20;

// Each token has three likely successors, so there is a lot to learn and a small model learns it.
class Language {
 public:
  explicit Language(int seed) {
    Random random(seed, "language");
    for (auto& choices : successors_) {
      for (int& token : choices) token = random.between(0, kVocabulary - 1);
    }
  }

  void write_sample(Random& random, int tokens, std::string& out) const {
    int token = random.between(0, kVocabulary - 1);
    for (int i = 0; i < tokens; ++i) {
      out.push_back(static_cast<char>(token));
      const double draw = random.uniform();
      token = successors_[token][draw < 0.7 ? 0 : (draw < 0.9 ? 1 : 2)];
    }
  }

 private:
  std::array<std::array<int, 3>, kVocabulary> successors_{};
};

}  // namespace

std::string shard_name(int shard) { return fmt::format("shard-{:05}.bin", shard); }

void write_corpus(const fs::path& folder, const Settings& settings, int world_size) {
  const int tokens = settings.sequence_length + 1;
  const int samples =
      std::min(kStepsPerShard * settings.global_batch(world_size), kLargestShard / tokens);
  const Language language(settings.data_seed);
  Random random(settings.data_seed, "samples");
  for (int shard = 0; shard < kShardCount; ++shard) {
    std::string contents;
    for (int i = 0; i < samples; ++i) language.write_sample(random, tokens, contents);
    write_file(folder / shard_name(shard), contents);
  }
  const nlohmann::json index = {
      {"shards", kShardCount}, {"samples_per_shard", samples}, {"tokens_per_sample", tokens}};
  write_file(folder / kCorpusIndex, index.dump() + "\n");
}

CorpusReader::CorpusReader(fs::path folder) : folder_(std::move(folder)) {
  const auto index = nlohmann::json::parse(read_file(folder_ / kCorpusIndex));
  shards_ = index.at("shards");
  samples_per_shard_ = index.at("samples_per_shard");
  tokens_per_sample_ = index.at("tokens_per_sample");
  if (std::min({shards_, samples_per_shard_, tokens_per_sample_}) < 1) {
    throw std::runtime_error((folder_ / kCorpusIndex).string() + " describes an empty corpus");
  }
  log::info("data", "{} lists {} shards of {} samples", (folder_ / kCorpusIndex).string(), shards_,
            samples_per_shard_);
}

Batch CorpusReader::read(std::int64_t first_sample, int sequences, int length) {
  if (length >= tokens_per_sample_) {
    throw std::runtime_error(fmt::format("the samples are too short for {} tokens", length));
  }
  Batch batch{.sequences = sequences, .length = length};
  for (std::int64_t sample = first_sample; sample < first_sample + sequences; ++sample) {
    open_shard(static_cast<int>(sample / samples_per_shard_ % shards_));
    const auto start = contents_.begin() + sample % samples_per_shard_ * tokens_per_sample_;
    batch.tokens.insert(batch.tokens.end(), start, start + length);
    batch.targets.insert(batch.targets.end(), start + 1, start + length + 1);
  }
  return batch;
}

void CorpusReader::open_shard(int shard) {
  if (shard == open_shard_) return;
  const fs::path path = folder_ / shard_name(shard);
  std::string contents = read_file(path);
  const auto is_token = [](char byte) { return byte >= 0 && byte < kVocabulary; };
  if (std::ssize(contents) != std::int64_t{samples_per_shard_} * tokens_per_sample_ ||
      !std::ranges::all_of(contents, is_token)) {
    throw std::runtime_error(path.string() + " does not hold the samples that the index lists");
  }
  contents_ = std::move(contents);
  open_shard_ = shard;
  log::info("data", "reading {}", path.string());
}

}  // namespace rankdrill
