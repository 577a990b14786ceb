#include "sim/settings.h"

#include <fmt/format.h>

#include <variant>
#include <vector>

#include "base/errors.h"
#include "base/spelling.h"

namespace rankdrill {
namespace {

struct Integer {
  int Settings::*member;
  int least, most;
  int parse(std::string_view name, std::string_view text) const {
    return parse_integer(name, text, least, most);
  }
};

struct Real {
  double Settings::*member;
  double least, most;
  double parse(std::string_view name, std::string_view text) const {
    return parse_real(name, text, least, most);
  }
};

struct Switch {
  bool Settings::*member;
  static bool parse(std::string_view name, std::string_view text) {
    return choose(fmt::format("{} value", name), text, {"false", "true"}) == 1;
  }
};

struct Choice {
  std::string Settings::*member;
  Strings values;
  std::string parse(std::string_view name, std::string_view text) const {
    return values[choose(fmt::format("{} value", name), text, values)];
  }
};

struct Field {
  std::string_view name;
  std::variant<Integer, Real, Switch, Choice> kind;
};

constexpr int kMostSteps = Settings::kMostSteps;

const std::vector<Field>& fields() {
  static const std::vector<Field> table = {
      {"steps", Integer{&Settings::steps, 1, kMostSteps}},
      {"micro_batch", Integer{&Settings::micro_batch, 1, 1024}},
      {"grad_accumulation", Integer{&Settings::grad_accumulation, 1, 256}},
      {"sequence_length", Integer{&Settings::sequence_length, 2, 2048}},
      {"short_sequence_steps", Integer{&Settings::short_sequence_steps, 0, kMostSteps}},
      {"truncate_to", Integer{&Settings::truncate_to, 0, 2048}},
      {"layers", Integer{&Settings::layers, 1, 48}},
      {"width", Integer{&Settings::width, 4, 1024}},
      {"heads", Integer{&Settings::heads, 1, 64}},
      {"residual_scale", Real{&Settings::residual_scale, 1, 1e9}},
      {"precision", Choice{&Settings::precision, {"fp32", "fp16", "bf16"}}},
      {"activation_checkpointing", Switch{&Settings::activation_checkpointing}},
      {"parallelism", Choice{&Settings::parallelism, {"data", "fsdp", "tensor", "pipeline"}}},
      {"find_unused_parameters", Switch{&Settings::find_unused_parameters}},
      {"pretrained", Switch{&Settings::pretrained}},
      {"lora_rank", Integer{&Settings::lora_rank, 0, 256}},
      {"lora_alpha", Real{&Settings::lora_alpha, 0, 1024}},
      {"learning_rate", Real{&Settings::learning_rate, 0, 1e6}},
      {"warmup_steps", Integer{&Settings::warmup_steps, 0, kMostSteps}},
      {"warmup_shape", Choice{&Settings::warmup_shape, {"linear", "exponential"}}},
      {"weight_decay", Real{&Settings::weight_decay, 0, 10}},
      {"grad_clip", Real{&Settings::grad_clip, 0, 1e6}},
      {"stop_on_nan", Switch{&Settings::stop_on_nan}},
      {"checkpoint_every", Integer{&Settings::checkpoint_every, 0, kMostSteps}},
      {"eval_samples", Integer{&Settings::eval_samples, 0, 4096}},
      {"data_seed", Integer{&Settings::data_seed, 0, 1'000'000'000}},
      {"prompt_tokens", Integer{&Settings::prompt_tokens, 0, 2047}},
      {"skip_unlabelled", Switch{&Settings::skip_unlabelled}},
      {"epoch_samples", Integer{&Settings::epoch_samples, 0, 1'000'000'000}},
      {"drop_last", Switch{&Settings::drop_last}},
      {"data_layout", Choice{&Settings::data_layout, {"shards", "files"}}},
      {"loader_workers", Integer{&Settings::loader_workers, 0, 8}},
      {"rendezvous", Choice{&Settings::rendezvous, {"store", "nccl"}}},
      {"init_timeout_ms", Integer{&Settings::init_timeout_ms, 1, Settings::kLongestWaitMs}},
      {"collective_timeout_ms",
       Integer{&Settings::collective_timeout_ms, 1, Settings::kLongestWaitMs}},
      {"grace_ms", Integer{&Settings::grace_ms, 0, Settings::kLongestWaitMs}},
      {"allocation_ms", Integer{&Settings::allocation_ms, 1, 7 * Settings::kDayMs}},
      {"host_memory_mib", Integer{&Settings::host_memory_mib, 1, 1 << 20}},
      {"gpu_memory_mib", Real{&Settings::gpu_memory_mib, 0.25, 262'144}},
      {"launch_overhead_us", Real{&Settings::launch_overhead_us, 0, 1e4}},
      {"link_gbps", Real{&Settings::link_gbps, 0.1, 1e5}},
      {"storage_open_ms", Real{&Settings::storage_open_ms, 0, 1e4}},
      {"storage_mib_per_s", Real{&Settings::storage_mib_per_s, 1, 1e6}},
      {"storage_block_kib", Real{&Settings::storage_block_kib, 1, 1e6}},
      {"storage_compression", Real{&Settings::storage_compression, 1, 100}},
      {"profile_real_delays", Switch{&Settings::profile_real_delays}},
  };
  return table;
}

const Field& field(std::string_view name) {
  return find_named("setting", name, fields(), &Field::name);
}

}  // namespace

void Settings::set(std::string_view name, std::string_view value) {
  std::visit([&](const auto& kind) { this->*kind.member = kind.parse(name, value); },
             field(name).kind);
}

std::string Settings::get(std::string_view name) const {
  return std::visit([&](const auto& kind) { return fmt::format("{}", this->*kind.member); },
                    field(name).kind);
}

void Settings::check(int world_size) const {
  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw BadInput(message);
  };
  require(width % heads == 0, fmt::format("heads ({}) must divide width ({})", heads, width));
  require(prompt_tokens < sequence_length,
          fmt::format("prompt_tokens ({}) must leave a label in sequence_length ({})",
                      prompt_tokens, sequence_length));
  constexpr std::int64_t kLargestBase = 2'000'000;
  require(!starts_from_base() || std::int64_t{12} * layers * width * width <= kLargestBase,
          fmt::format("a base model is pretrained here, so its blocks may have at most {} "
                      "parameters; lower layers or width",
                      kLargestBase));
  require(
      parallelism != "pipeline" || layers + 2 >= world_size,
      fmt::format("a pipeline of {} ranks needs at least {} layers", world_size, world_size - 2));
  require(parallelism != "pipeline" || (!scales_loss() && lora_rank == 0),
          "pipeline parallelism runs without fp16 and without LoRA");
  if (parallelism != "tensor") return;
  require(heads % world_size == 0,
          fmt::format("with tensor parallelism the number of ranks ({}) must divide heads ({})",
                      world_size, heads));
  require(lora_rank == 0,
          "LoRA runs only with data parallelism; set lora_rank=0 or parallelism=data");
}

int Settings::length_at(int step) const {
  const int length = sequence_length / (step <= short_sequence_steps ? 2 : 1);
  return truncate_to > 0 ? std::min(length, truncate_to) : length;
}

std::string Settings::to_text() const {
  std::string text;
  for (const std::string& name : names()) text += fmt::format("{} = {}\n", name, get(name));
  return text;
}

Settings Settings::from_text(std::string_view text) {
  Settings settings;
  for (const std::string& line : split_lines(text)) {
    const std::string_view entry = trim(std::string_view(line).substr(0, line.find('#')));
    if (entry.empty()) continue;
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos) {
      throw BadInput(fmt::format("expected 'name = value', not '{}'", line));
    }
    settings.set(trim(entry.substr(0, equals)), trim(entry.substr(equals + 1)));
  }
  return settings;
}

Strings Settings::names() { return names_of(fields(), &Field::name); }

}  // namespace rankdrill
