#include "sim/train/dataset.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/device/timing.h"
#include "sim/log.h"
#include "sim/recorder.h"
#include "sim/train/language.h"

namespace rankdrill {
namespace {

constexpr int kLargestShard = 1 << 20;
constexpr int kMostFilesInAShard = 2048;
constexpr unsigned kNotALabel = kVocabulary, kAddedToken = 2 * kVocabulary;

bool is_label(char byte) { return (static_cast<unsigned char>(byte) & kNotALabel) == 0; }

std::int32_t token_id(unsigned char byte) {
  return byte % kVocabulary + (byte >= kAddedToken ? kVocabulary : 0);
}

// A file, or a folder of samples.
fs::path shard_path(const fs::path& folder, int shard, const Settings& settings) {
  fs::path path = folder / shard_name(shard);
  return settings.packs_samples() ? path : path.replace_extension();
}

std::string sample_name(std::int64_t index) { return fmt::format("{:06}.sample", index); }

}  // namespace

std::string shard_name(int shard) { return fmt::format("shard-{:05}.bin", shard); }

void remove_from_dataset(const fs::path& folder, const std::string& name) {
  fs::remove(folder / name);
  fs::remove_all((folder / name).replace_extension());
}

int samples_per_shard(const Settings& settings, int world_size) {
  return std::min(kStepsPerShard * settings.global_batch(world_size),
                  settings.packs_samples() ? kLargestShard / (settings.sequence_length + 1)
                                           : kMostFilesInAShard);
}

void write_dataset(const fs::path& folder, const Settings& settings, int world_size,
                   const OddSamples& odd) {
  const bool packed = settings.packs_samples();
  const int tokens = settings.sequence_length + 1;
  const int samples = samples_per_shard(settings, world_size);
  const Language language = Language::of(settings);
  const auto draw = [&](Random& random, bool labelled) {
    std::string sample = language.sample(random, tokens);
    for (int i = 0; i < (labelled ? settings.prompt_tokens + 1 : tokens); ++i)
      sample[i] += kNotALabel;
    return sample;
  };

  Random random(settings.data_seed, "samples");
  for (int shard = 0; shard < kShardCount; ++shard) {
    const fs::path path = shard_path(folder, shard, settings);
    std::string contents;
    if (!packed) fs::create_directory(path);
    for (int i = 0; i < samples; ++i) {
      const std::int64_t number = std::int64_t{shard} * samples + i;
      std::string sample = draw(random, !odd.unlabelled.contains(number));
      if (odd.with_added_token.contains(number)) sample[0] += kAddedToken;
      contents += sample;
      if (!packed) write_file(path / sample_name(i), std::exchange(contents, {}));
    }
    if (packed) write_file(path, contents);
  }

  Random held_out_random(settings.data_seed, "held out");
  std::string held_out;
  for (int i = 0; i < settings.eval_samples; ++i) held_out += draw(held_out_random, true);
  if (!held_out.empty()) write_file(folder / kHeldOut, held_out);

  const nlohmann::json index = {
      {"shards", kShardCount}, {"samples_per_shard", samples}, {"tokens_per_sample", tokens}};
  write_file(folder / kDatasetIndex, index.dump() + "\n");
}

std::int64_t first_sample(const Settings& settings, int world_size, int step, int rank) {
  const int replicas = settings.replicas(world_size);
  return (std::int64_t{step - 1} * replicas + rank % replicas) * settings.micro_batch *
         settings.grad_accumulation;
}

int Batch::add(std::string_view sample, bool skip_unlabelled) {
  const std::string_view next = sample.substr(1, length);
  const auto count = static_cast<int>(std::ranges::count_if(next, is_label));
  const auto divisor =
      static_cast<float>(sequences * (skip_unlabelled ? std::max(count, 1) : count));
  for (int i = 0; i < length; ++i) {
    tokens.push_back(token_id(sample[i]));
    targets.push_back(token_id(next.at(i)));
    weights.push_back((is_label(next[i]) ? 1.0F : 0.0F) / divisor);
  }
  labels += count;
  return count;
}

DatasetReader::DatasetReader(fs::path folder, Settings settings)
    : folder_(std::move(folder)), settings_(std::move(settings)) {
  const auto index = nlohmann::json::parse(read_file(folder_ / kDatasetIndex));
  shards_ = index.at("shards");
  samples_per_shard_ = index.at("samples_per_shard");
  tokens_per_sample_ = index.at("tokens_per_sample");
  if (std::min(shards_, samples_per_shard_) < 1 ||
      tokens_per_sample_ <= settings_.sequence_length) {
    throw std::runtime_error((folder_ / kDatasetIndex).string() +
                             " describes no dataset for this job");
  }
  log::info("data", "{} lists {} shards of {} samples, in {} files",
            (folder_ / kDatasetIndex).string(), shards_, samples_per_shard_,
            shards_ * (settings_.packs_samples() ? 1 : samples_per_shard_));
}

Batch DatasetReader::read(std::int64_t first_sample, int sequences, int length) {
  Batch batch{.sequences = sequences, .length = length};
  for (std::int64_t number = first_sample; number < first_sample + sequences; ++number) {
    const auto shard = static_cast<int>(number / samples_per_shard_ % shards_);
    const std::int64_t index = number % samples_per_shard_;
    const fs::path path = shard_path(folder_, shard, settings_);
    const bool packed = settings_.packs_samples();
    const std::string_view sample = packed ? sample_in(path, samples_per_shard_, index)
                                           : sample_in(path / sample_name(index), 1, 0);
    if (std::exchange(shard_, shard) != shard) {
      log::info("data", "reading {}", (packed ? path : path / "*.sample").string());
    }
    if (batch.add(sample, settings_.skip_unlabelled) == 0 && settings_.skip_unlabelled) {
      log::warning("data", "skipping sample {}, which has no label in its first {} tokens", number,
                   length);
    }
  }
  return batch;
}

Batch DatasetReader::read_held_out(int first_sample, int sequences) {
  Batch batch{.sequences = sequences, .length = settings_.sequence_length};
  for (int number = first_sample; number < first_sample + sequences; ++number) {
    batch.add(
        sample_in(folder_ / kHeldOut, settings_.eval_samples, number % settings_.eval_samples));
  }
  return batch;
}

std::string_view DatasetReader::sample_in(const fs::path& file, int samples, std::int64_t index) {
  if (file != open_file_) {
    const recorder::Frame frame("reading " + file.string());
    std::string contents = read_file(file);
    if (std::ssize(contents) != std::int64_t{samples} * tokens_per_sample_) {
      throw std::runtime_error(file.string() + " does not hold the samples that the index lists");
    }
    contents_ = std::move(contents);
    open_file_ = file;
    modelled_ms_ += modelled_read_ms(settings_, contents_.size());
  }
  return std::string_view(contents_).substr(index * tokens_per_sample_, tokens_per_sample_);
}

double modelled_read_ms(const Settings& settings, std::size_t bytes) {
  constexpr double kRequestMs = 0.1;
  const double stored_kib =
      static_cast<double>(bytes) * kModelScale / 1024 / settings.storage_compression;
  return settings.storage_open_ms +
         kRequestMs * std::ceil(stored_kib / settings.storage_block_kib) +
         1000 * stored_kib / 1024 / settings.storage_mib_per_s;
}

}  // namespace rankdrill
