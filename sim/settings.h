// The job's settings. Scenarios, fixes and `--set` all change them by name, through one table.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace rankdrill {

struct Settings {
  static constexpr int kMostSteps = 100'000;
  static constexpr int kLongestWaitMs = 3'600'000, kDayMs = 86'400'000;

  int steps = 40;
  int micro_batch = 4;
  int grad_accumulation = 1;
  int sequence_length = 32;
  int short_sequence_steps = 0;  // The first steps train on half-length sequences.
  int truncate_to = 0;  // Training, but not evaluation, cuts sequences to this. 0 does not.
  int layers = 2;
  int width = 64;
  int heads = 4;
  double residual_scale = 1;  // Makes the residual stream larger without changing the output.
  std::string precision = "fp32";
  std::string parallelism = "data";
  bool activation_checkpointing = false;
  bool find_unused_parameters = false;  // The option of that name of PyTorch's DDP.
  bool pretrained = false;
  int lora_rank = 0;
  double lora_alpha = 16;
  double learning_rate = 3e-3;
  int warmup_steps = 8;
  std::string warmup_shape = "linear";
  double weight_decay = 0.1;
  double grad_clip = 0;  // 0 leaves gradients as they are.
  bool stop_on_nan = false;
  bool profile_real_delays = false;  // The modelled clock never falls behind the wall clock.
  int checkpoint_every = 20;         // 0 writes none.
  int eval_samples = 0;
  int data_seed = 1;
  int prompt_tokens = 0;  // A sample's first tokens are not labels.
  bool skip_unlabelled = false;
  int epoch_samples = 0;   // A rank stops at its first batch beyond this many. 0 never does.
  bool drop_last = false;  // All stop together, before a global batch that the samples do not fill.
  std::string data_layout = "shards";
  int loader_workers = 1;  // Processes of the PyTorch job's DataLoader, for each rank.
  std::string rendezvous = "store";
  int init_timeout_ms = 2000;
  int collective_timeout_ms = 2000;
  int grace_ms = 1200;  // How long the launcher lets the other ranks run after one fails.

  // What the job was allocated. The launcher enforces these.
  int allocation_ms = kDayMs;    // By the device's clock, so that a busy host does not shorten it.
  int host_memory_mib = 16'384;  // For each rank of a node, pooled.

  // The hardware. All but the first only feed modelled times.
  double gpu_memory_mib = 8;
  double launch_overhead_us = 20;
  double link_gbps = 1600;
  double storage_open_ms = 0.1;
  double storage_mib_per_s = 1000;
  double storage_block_kib = 128;
  double storage_compression = 1;

  // Throws BadInput for an unknown name or a value out of range.
  void set(std::string_view name, std::string_view value);
  std::string get(std::string_view name) const;

  // Throws BadInput if settings that are each valid cannot work together.
  void check(int world_size) const;

  int replicas(int world_size) const {
    return parallelism == "data" || parallelism == "fsdp" ? world_size : 1;
  }
  bool needs_pytorch() const { return parallelism == "fsdp" || parallelism == "pipeline"; }
  int global_batch(int world_size) const {
    return micro_batch * grad_accumulation * replicas(world_size);
  }
  int length_at(int step) const;
  bool packs_samples() const { return data_layout == "shards"; }
  bool scales_loss() const { return precision == "fp16"; }
  bool starts_from_base() const { return pretrained || lora_rank > 0; }

  // One "name = value" line for each setting.
  std::string to_text() const;
  static Settings from_text(std::string_view text);
  static Strings names();
};

}  // namespace rankdrill
