// The training data: text from a seeded Markov chain, stored as an index and shard files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"
#include "sim/settings.h"

namespace rankdrill {

inline constexpr int kVocabulary = 64;
inline constexpr int kShardCount = 8;
inline constexpr const char* kCorpusIndex = "index.json";

// "shard-00003.bin".
std::string shard_name(int shard);

// Writes the index and the shards. A shard feeds five steps of this job, unless that would take
// more than 1 MiB; after the last one the job starts another epoch.
void write_corpus(const fs::path& folder, const Settings& settings, int world_size);

struct Batch {
  int sequences = 0;
  int length = 0;
  std::vector<std::int32_t> tokens;
  std::vector<std::int32_t> targets;  // For each token, the one after it.
};

// Opens each shard when it is first needed, as real loaders do. Throws on a missing or short file.
class CorpusReader {
 public:
  explicit CorpusReader(fs::path folder);

  // Samples are numbered on through the epochs. Each is cut to `length` tokens.
  Batch read(std::int64_t first_sample, int sequences, int length);

 private:
  void open_shard(int shard);

  fs::path folder_;
  int shards_ = 0;
  int samples_per_shard_ = 0;
  int tokens_per_sample_ = 0;
  int open_shard_ = -1;
  std::string contents_;  // One byte a token.
};

}  // namespace rankdrill
