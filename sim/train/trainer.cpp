#include "sim/train/trainer.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <numeric>

#include "base/text.h"
#include "sim/log.h"
#include "sim/recorder.h"
#include "sim/train/base_model.h"
#include "sim/train/step_log.h"

namespace rankdrill {
namespace {

// With G the true gradient and N the noise in one replica's, its square is G + N and the square
// of the mean over replicas is G + N / replicas. By chance the estimate of G can be negative.
double noise_share(double mean_own_square, double square_of_mean, int replicas) {
  if (replicas < 2) return NAN;
  return std::min((mean_own_square - square_of_mean) / (replicas - 1) / square_of_mean, 1.0);
}

std::int64_t anonymous_resident_bytes() {
  const Strings pages = split_words(read_file("/proc/self/statm"));  // Size, resident, shared, ...
  return (to_integer(pages.at(1)).value() - to_integer(pages.at(2)).value()) * getpagesize();
}

// How long this thread has been ready to run with no core to run on.
double cpu_wait_ms() {
  std::int64_t ran_ns = 0;
  std::int64_t waited_ns = 0;
  std::ifstream("/proc/thread-self/schedstat") >> ran_ns >> waited_ns;
  return static_cast<double>(waited_ns) / 1e6;
}

}  // namespace

Trainer::Trainer(DeviceMemory& memory, Communicator& comm, const Settings& settings,
                 Volumes volumes, std::vector<Hook> hooks)
    : memory_(memory),
      comm_(comm),
      settings_(settings),
      volumes_(std::move(volumes)),
      hooks_(std::move(hooks)),
      replicas_(settings.replicas(comm.size())),
      replica_(comm.rank() % replicas_),
      profiler_(memory.device(), settings),
      model_(memory, settings, origin(), shard()),
      optimizer_(memory, model_.parameters(), settings, shard()),
      own_value_(memory, 1, {"a scalar"}),
      all_values_(memory, comm.size(), {"a scalar for each rank"}),
      own_progress_(memory, 2, {"a loss and a time"}),
      all_progress_(memory, 2 * Index{comm.size()}, {"a loss and a time for each rank"}) {
  log_model(settings, model_, memory);
}

void Trainer::run(const OnStep& on_step) {
  DatasetReader dataset(volumes_.data, settings_);
  const int finished = resume();
  log::info("train", "global batch {} = micro batch {} x accumulation {} x {}",
            settings_.global_batch(comm_.size()), settings_.micro_batch,
            settings_.grad_accumulation, counted(replicas_, "replica"));

  StepLog step_log(settings_);
  for (step_ = finished + 1; step_ <= settings_.steps; ++step_) {
    if (!has_batch()) {
      log::info("data", "the epoch is over: the loader has no batch for step {}", step_);
      break;
    }
    recorder::set_step(step_);
    const recorder::Frame frame(fmt::format("step {}", step_));
    call_hooks(HookPoint::kStepBegins, dataset);
    StepTrace trace;
    StepMetrics metrics = train_step(dataset, trace);
    if (step_ == settings_.steps && settings_.eval_samples > 0)
      metrics.held_out_loss = held_out_loss(dataset);
    step_log.add(metrics, memory_.in_use());
    on_step(metrics, trace);
    if (settings_.stop_on_nan && !std::isfinite(metrics.global_loss)) {
      throw std::runtime_error("the loss is not finite, and stop_on_nan is set");
    }
    const int every = settings_.checkpoint_every;
    if (const auto folder = checkpoint_folder(); folder && every > 0 && step_ % every == 0) {
      log::info("checkpoint", "saved {}",
                save_checkpoint(*folder, step_, optimizer_.state()).string());
    }
    call_hooks(HookPoint::kStepEnded, dataset);
  }
  recorder::set_step(0);
  log::info("train", "finished all {} steps", step_ - 1);
}

// Samples are dealt out in rank order, so at the end of an epoch the last ranks go without.
bool Trainer::has_batch() const {
  const int asker = settings_.drop_last ? comm_.size() - 1 : comm_.rank();
  const std::int64_t end = first_sample(settings_, comm_.size(), step_, asker) +
                           std::int64_t{settings_.micro_batch} * settings_.grad_accumulation;
  return settings_.epoch_samples == 0 || end <= settings_.epoch_samples;
}

void Trainer::call_hooks(HookPoint::Kind kind, DatasetReader& dataset) {
  const auto evaluate = [&] {
    const std::int64_t first = first_sample(settings_, comm_.size(), step_, comm_.rank());
    return model_.forward(dataset.read(first, settings_.micro_batch, settings_.length_at(step_)),
                          1);
  };
  for (const Hook& hook : hooks_) hook({kind, step_, comm_, memory_, evaluate});
}

std::string Trainer::position() const {
  return step_ == 0 ? "before the first step" : fmt::format("in step {}", step_);
}

Shard Trainer::shard() {
  if (replicas_ == comm_.size()) return {};
  return {comm_.rank(), comm_.size(), [this](Buffer<float>& values) { all_reduce(values); }};
}

// As in a real job, each replica draws its own weights and the first one's are then broadcast.
WeightInit Trainer::origin() const {
  WeightInit origin{.seed = settings_.data_seed + replica_};
  if (settings_.starts_from_base()) {
    origin.base = load_base_model(settings_, volumes_.base_model);
    log::info("model", "starting from the pretrained weights in {}", volumes_.base_model.string());
  }
  return origin;
}

// Gives every replica the state of the first, and returns the number of steps already done.
int Trainer::resume() {
  const recorder::Frame frame("restoring and sharing the state");
  int finished = 0;
  if (const auto folder = checkpoint_folder()) {
    fs::create_directories(*folder);
    if (const auto file = newest_checkpoint(*folder)) {
      finished = load_checkpoint(*file, optimizer_.state());
      log::info("checkpoint", "resuming from {}", file->string());
    } else {
      log::warning("checkpoint", "found none in {}; starting at step 1", folder->string());
    }
  }
  if (replicas_ > 1) {
    for (Buffer<float>* buffer : optimizer_.state()) comm_.broadcast(*buffer, 0);
  }
  model_.parameters().round_from_master();
  own_value_.upload(std::array{static_cast<float>(finished)});
  comm_.broadcast(own_value_, 0);
  const auto agreed = static_cast<int>(own_value_.download()[0]);
  if (checkpoint_folder() && agreed != finished)
    throw std::runtime_error("the shards' checkpoints are of different steps");
  return agreed;
}

StepMetrics Trainer::train_step(DatasetReader& dataset, StepTrace& trace) {
  const auto began = Clock::now();
  const double cpu_wait_before_ms = cpu_wait_ms();
  comm_.take_waited_ms();
  const int global_batch = settings_.global_batch(comm_.size());
  const int own_samples = global_batch / replicas_;
  const std::int64_t first = first_sample(settings_, comm_.size(), step_, comm_.rank());
  const int length = settings_.length_at(step_);
  if (step_ > 1 && length > settings_.length_at(step_ - 1)) {
    log::info("data", "sequences grow to their full {} tokens", length);
  }
  StepMetrics metrics{.rank = comm_.rank(),
                      .step = step_,
                      .learning_rate = learning_rate_at(settings_, step_),
                      .loss_scale = optimizer_.loss_scale(),
                      .tokens = std::int64_t{own_samples} * length,
                      .global_tokens = std::int64_t{global_batch} * length};
  const auto scale = static_cast<float>(metrics.loss_scale * settings_.micro_batch / global_batch);

  for (int done = 0; done < own_samples; done += settings_.micro_batch) {
    profiler_.enter(StepTimes::kData);
    const Batch batch = dataset.read(first + done, settings_.micro_batch, length);
    profiler_.read_for(dataset.take_modelled_ms());
    metrics.labels += batch.labels;
    profiler_.enter(StepTimes::kForward);
    metrics.loss += static_cast<double>(model_.forward(batch, scale)) / settings_.grad_accumulation;
    profiler_.enter(StepTimes::kBackward);
    if (done == 0) model_.zero_gradients();
    model_.backward();
  }
  profiler_.enter(StepTimes::kOptimizer);
  call_hooks(HookPoint::kBeforeGradientSum, dataset);
  double own_norm = 0;
  if (replicas_ > 1) {
    own_norm = replicas_ * optimizer_.gradient_norm();
    all_reduce(model_.parameters().gradients);
  }
  metrics.grad_norm = optimizer_.step(step_);

  profiler_.enter(StepTimes::kCommunication);
  const Progress progress = share_progress(metrics.loss, profiler_.step_ms());
  metrics.global_loss = progress.mean_loss;
  metrics.grad_noise = noise_share(mean_over_ranks(own_norm * own_norm),
                                   metrics.grad_norm * metrics.grad_norm, replicas_);
  metrics.times = profiler_.finish_step(progress.slowest_ms, trace);
  metrics.memory = memory_.at_peak();
  metrics.step_ms = 1000 * seconds_since(began);
  metrics.wait_ms = comm_.take_waited_ms();
  metrics.cpu_wait_ms = cpu_wait_ms() - cpu_wait_before_ms;
  metrics.host_bytes = anonymous_resident_bytes();
  return metrics;
}

// The samples are rounded up to whole batches on every replica. They are never truncated, so a job
// that trains on truncated sequences takes fewer of them at a time.
double Trainer::held_out_loss(DatasetReader& dataset) {
  const int trained_tokens = settings_.micro_batch * settings_.length_at(step_);
  const int micro = std::max(1, trained_tokens / settings_.sequence_length);
  double sum = 0;
  int batches = 0;
  for (int first = 0; first < settings_.eval_samples; first += micro * replicas_, ++batches) {
    sum += model_.forward(dataset.read_held_out(first + replica_ * micro, micro), 1);
  }
  return mean_over_ranks(sum / batches);
}

void Trainer::all_reduce(Buffer<float>& values) {
  profiler_.all_reduce(values.size() * Index{sizeof(float)}, comm_.size(),
                       [&] { comm_.all_reduce(values); });
}

double Trainer::mean_over_ranks(double value) {
  own_value_.upload(std::array{static_cast<float>(value)});
  comm_.all_gather(own_value_, all_values_);
  const std::vector<float> values = all_values_.download();
  return std::accumulate(values.begin(), values.end(), 0.0) / comm_.size();
}

Trainer::Progress Trainer::share_progress(double loss, double step_ms) {
  own_progress_.upload(std::array{static_cast<float>(loss), static_cast<float>(step_ms)});
  comm_.all_gather(own_progress_, all_progress_);
  const std::vector<float> pairs = all_progress_.download();
  double losses = 0;
  double slowest_ms = 0;
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    losses += pairs[i];
    slowest_ms = std::fmax(slowest_ms, pairs[i + 1]);
  }
  return {losses / comm_.size(), slowest_ms};
}

std::optional<fs::path> Trainer::checkpoint_folder() const {
  if (replicas_ < comm_.size()) return volumes_.checkpoints / fmt::format("shard-{}", comm_.rank());
  return replica_ == 0 ? std::optional(volumes_.checkpoints) : std::nullopt;
}

}  // namespace rankdrill
