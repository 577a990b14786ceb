#include "sim/train/trainer.h"

#include <array>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "sim/log.h"

namespace rankdrill {

Trainer::Trainer(DeviceMemory& memory, Communicator& comm, const Settings& settings,
                 Volumes volumes)
    : memory_(memory),
      comm_(comm),
      settings_(settings),
      volumes_(std::move(volumes)),
      // As in a real job, each rank draws its own weights and rank 0's are then broadcast.
      model_(memory, settings, settings.data_seed + comm.rank()),
      optimizer_(memory, model_.parameters(), settings),
      own_value_(memory, 1, "a scalar"),
      all_values_(memory, comm.size(), "a scalar for each rank") {
  log::info("model", "{} of width {} with {}: {} parameters in fp32",
            counted(settings.layers, "block"), settings.width, counted(settings.heads, "head"),
            model_.parameters().size());
  const double share =
      static_cast<double>(memory.in_use()) / static_cast<double>(memory.capacity());
  log::write(
      share > 0.5 ? "WARNING" : "INFO", "memory",
      fmt::format("weights, gradients and optimizer state take {} of {} ({:.0f}%) before any "
                  "activations",
                  format_bytes(memory.in_use()), format_bytes(memory.capacity()), 100 * share));
}

void Trainer::run(const std::function<void(const StepMetrics&)>& on_step) {
  CorpusReader corpus(volumes_.data);
  const int finished = resume();
  log::info("train", "global batch {} = micro batch {} x accumulation {} x {}",
            settings_.global_batch(comm_.size()), settings_.micro_batch,
            settings_.grad_accumulation, counted(comm_.size(), "rank"));

  for (step_ = finished + 1; step_ <= settings_.steps; ++step_) {
    const StepMetrics metrics = train_step(corpus);
    report(metrics);
    on_step(metrics);
    if (settings_.stop_on_nan && !std::isfinite(metrics.global_loss)) {
      throw std::runtime_error("the loss is not finite, and stop_on_nan is set");
    }
    const int every = settings_.checkpoint_every;
    if (comm_.rank() == 0 && every > 0 && step_ % every == 0) {
      log::info("checkpoint", "saved {}",
                save_checkpoint(volumes_.checkpoints, step_, state()).string());
    }
  }
  log::info("train", "finished all {} steps", settings_.steps);
}

std::string Trainer::position() const {
  return step_ == 0 ? "before the first step" : fmt::format("in step {}", step_);
}

// Gives every rank the state of rank 0, and returns the number of steps already done.
int Trainer::resume() {
  int finished = 0;
  if (comm_.rank() == 0) {
    if (const auto file = newest_checkpoint(volumes_.checkpoints)) {
      finished = load_checkpoint(*file, state());
      log::info("checkpoint", "resuming from {}", file->string());
    } else {
      log::warning("checkpoint", "found none in {}; starting from random weights",
                   volumes_.checkpoints.string());
    }
  }
  for (Buffer<float>* buffer : state()) comm_.broadcast(*buffer, 0);
  own_value_.upload(std::array{static_cast<float>(finished)});
  comm_.broadcast(own_value_, 0);
  return static_cast<int>(own_value_.download()[0]);
}

StepMetrics Trainer::train_step(CorpusReader& corpus) {
  const auto began = Clock::now();
  const int global_batch = settings_.global_batch(comm_.size());
  const int own_samples = global_batch / comm_.size();
  const std::int64_t first =
      std::int64_t{step_ - 1} * global_batch + std::int64_t{comm_.rank()} * own_samples;
  const float share = static_cast<float>(settings_.micro_batch) / static_cast<float>(global_batch);
  const int length = settings_.sequence_length / (step_ <= settings_.short_sequence_steps ? 2 : 1);
  if (step_ > 1 && step_ == settings_.short_sequence_steps + 1) {
    log::info("data", "sequences grow to their full {} tokens", length);
  }

  double loss = 0;
  model_.zero_gradients();
  for (int done = 0; done < own_samples; done += settings_.micro_batch) {
    const Batch batch = corpus.read(first + done, settings_.micro_batch, length);
    loss += static_cast<double>(model_.forward(batch, share)) / settings_.grad_accumulation;
    model_.backward();
  }
  comm_.all_reduce(model_.parameters().gradients);
  const double grad_norm = optimizer_.step(step_);
  const double global_loss = mean_over_ranks(loss);

  return {.rank = comm_.rank(),
          .step = step_,
          .loss = loss,
          .global_loss = global_loss,
          .grad_norm = grad_norm,
          .learning_rate = learning_rate_at(settings_, step_),
          .tokens = std::int64_t{own_samples} * length,
          .peak_bytes = static_cast<std::int64_t>(memory_.peak()),
          .step_ms = 1000 * seconds_since(began)};
}

double Trainer::mean_over_ranks(double value) {
  own_value_.upload(std::array{static_cast<float>(value)});
  comm_.all_gather(own_value_, all_values_);
  const std::vector<float> values = all_values_.download();
  return std::accumulate(values.begin(), values.end(), 0.0) / comm_.size();
}

void Trainer::report(const StepMetrics& metrics) const {
  // A NaN's sign means nothing, and "-nan" would only puzzle a reader.
  log::info("train",
            "step {}/{} | loss {:#.4g} | grad norm {:#.3g} | lr {:.2e} | memory {} | {:.0f} ms",
            metrics.step, settings_.steps, std::abs(metrics.loss), std::abs(metrics.grad_norm),
            metrics.learning_rate, format_bytes(memory_.in_use()), metrics.step_ms);
}

TrainingState Trainer::state() {
  return {&model_.parameters().weights, &optimizer_.means(), &optimizer_.variances()};
}

}  // namespace rankdrill
