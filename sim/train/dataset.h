// The training data on disk: an index, eight shards and held-out samples.
// A sample has one byte a token: six bits of id, a bit that is set where the token is not a label,
// and a bit for the added tokens that follow the vocabulary.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/files.h"
#include "sim/settings.h"

namespace rankdrill {

inline constexpr int kShardCount = 8, kStepsPerShard = 5;
inline constexpr const char* kDatasetIndex = "index.json";
inline constexpr const char* kHeldOut = "held-out.bin";

// "shard-00003.bin". With a file for each sample, the folder "shard-00003" takes its place.
std::string shard_name(int shard);
// Deletes the index, or a shard in either layout.
void remove_from_dataset(const fs::path& folder, const std::string& name);

// Samples, by number, that are not as they should be.
struct OddSamples {
  std::set<std::int64_t> unlabelled;  // Every label is masked.
  std::set<std::int64_t> with_added_token;
};

// A shard feeds five steps of this job, unless that would take more than 1 MiB or 2,048 files.
// After the last one the job starts another epoch.
int samples_per_shard(const Settings& settings, int world_size);
void write_dataset(const fs::path& folder, const Settings& settings, int world_size,
                   const OddSamples& odd = {});

// The number of the first sample that a rank reads in a step.
std::int64_t first_sample(const Settings& settings, int world_size, int step, int rank);

// What reading one file takes on the storage that the settings describe: an open, a request for
// each block, and the transfer.
double modelled_read_ms(const Settings& settings, std::size_t bytes);

struct Batch {
  int sequences = 0;
  int length = 0;
  std::vector<std::int32_t> tokens;
  std::vector<std::int32_t> targets;  // For each token, the one after it.
  std::vector<float> weights;         // Each target's share of the batch's loss.
  int labels = 0;

  // The loss is a mean over each sample's labels and then over samples. For a sample with no label
  // that is 0 / 0, unless `skip_unlabelled`. Returns the number of its labels.
  int add(std::string_view sample, bool skip_unlabelled = false);
};

// Opens each file when it is first needed, as real loaders do. Throws on a missing or short file.
class DatasetReader {
 public:
  DatasetReader(fs::path folder, Settings settings);

  // Samples are numbered on through the epochs. Each is cut to `length` tokens.
  Batch read(std::int64_t first_sample, int sequences, int length);
  Batch read_held_out(int first_sample, int sequences);

  // What the files read since the last call would have taken on the storage that the settings
  // describe.
  double take_modelled_ms() { return std::exchange(modelled_ms_, 0); }

 private:
  std::string_view sample_in(const fs::path& file, int samples, std::int64_t index);

  fs::path folder_;
  Settings settings_;
  int shards_ = 0;
  int samples_per_shard_ = 0;
  int tokens_per_sample_ = 0;
  int shard_ = -1;
  fs::path open_file_;
  std::string contents_;
  double modelled_ms_ = 0;
};

}  // namespace rankdrill
