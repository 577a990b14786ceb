#include "runner/workload/loader_model.h"

#include <algorithm>
#include <utility>

#include "sim/train/dataset.h"

namespace rankdrill {

LoaderModel::LoaderModel(Settings settings, int world_size, int rank)
    : settings_(std::move(settings)),
      world_size_(world_size),
      rank_(rank),
      samples_per_shard_(samples_per_shard(settings_, world_size)),
      workers_(std::max(1, settings_.loader_workers)) {
  constexpr std::size_t kPrefetchFactor = 2;
  asked_at_ms_.resize(kPrefetchFactor * settings_.loader_workers);
}

double LoaderModel::wait_before(int step, double step_ms) {
  if (settings_.loader_workers == 0) asked_at_ms_ = {now_ms_};
  Worker& worker = workers_[batches_++ % workers_.size()];
  worker.free_at_ms = std::max(worker.free_at_ms, asked_at_ms_.front()) + read_ms(step, worker);
  const double wait_ms = std::max(0.0, worker.free_at_ms - now_ms_);
  asked_at_ms_.pop_front();
  asked_at_ms_.push_back(now_ms_ + wait_ms);
  now_ms_ += wait_ms + step_ms;
  return wait_ms;
}

double LoaderModel::read_ms(int step, Worker& worker) const {
  const int samples = settings_.micro_batch * settings_.grad_accumulation;
  const std::size_t sample_bytes = settings_.sequence_length + 1;
  if (!settings_.packs_samples()) return samples * modelled_read_ms(settings_, sample_bytes);

  const std::int64_t first = first_sample(settings_, world_size_, step, rank_);
  const std::int64_t last_shard = (first + samples - 1) / samples_per_shard_;
  double ms = 0;
  for (std::int64_t shard = first / samples_per_shard_; shard <= last_shard; ++shard) {
    if (std::exchange(worker.open_shard, shard) != shard)
      ms += modelled_read_ms(settings_, samples_per_shard_ * sample_bytes);
  }
  return ms;
}

}  // namespace rankdrill
