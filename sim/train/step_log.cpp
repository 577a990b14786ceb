#include "sim/train/step_log.h"

#include "base/text.h"
#include "sim/log.h"
#include "sim/train/profile_lines.h"

namespace rankdrill {

void log_model(const Settings& settings, Model& model, const DeviceMemory& memory) {
  const ModelShape& shape = model.shape();
  log::info("model", "{} of width {} with {}: {} parameters in {}", counted(shape.layers, "block"),
            shape.width, counted(shape.heads, "head"), shape.parameters(), settings.precision);
  if (shape.lora_rank > 0 || shape.shards > 1) {
    log::info("model", "this rank trains {} parameters: {}", model.parameters().master.size(),
              shape.shards > 1
                  ? fmt::format("one of {} shards", shape.shards)
                  : fmt::format("LoRA adapters of rank {} on a frozen base", shape.lora_rank));
  }
  const double share =
      static_cast<double>(memory.in_use()) / static_cast<double>(memory.capacity());
  log::write(share > 0.5 ? "WARNING" : "INFO", "memory",
             fmt::format(
                 "weights, gradients and optimizer state take {} of {} ({}) before any activations",
                 format_bytes(memory.in_use()), format_bytes(memory.capacity()), percent(share)));
}

void StepLog::add(const StepMetrics& m, std::size_t memory_in_use) {
  const bool scales = settings_.scales_loss();
  // A NaN's sign means nothing, and "-nan" would only puzzle a reader.
  log::info("train",
            "step {}/{} | loss {:#.4g} | labels {} | grad norm {:#.3g} | lr {:.2e}{} | memory {} | "
            "{:.0f} ms, {:.0f} of them in collectives | host memory {} MiB",
            m.step, settings_.steps, std::abs(m.loss), m.labels, std::abs(m.grad_norm),
            m.learning_rate, scales ? fmt::format(" | loss scale {}", m.loss_scale) : "",
            format_bytes(memory_in_use), m.step_ms, m.wait_ms, m.host_bytes >> 20U);
  if (scales && !std::isfinite(m.grad_norm) && m.rank == 0) {
    log::warning("train", "skipped step {}: the gradients are not finite at a loss scale of {}",
                 m.step, m.loss_scale);
  }
  recent_.push_back(m);
  if (recent_.size() == kStepsInAProfile || m.step == settings_.steps) {
    for (const std::string& line : profile_lines(recent_)) log::info("profile", "{}", line);
    recent_.clear();
  }
  if (settings_.eval_samples > 0 && m.step == settings_.steps) {
    log::info("eval", "held-out loss {:#.4g}", std::abs(m.held_out_loss));
  }
}

}  // namespace rankdrill
