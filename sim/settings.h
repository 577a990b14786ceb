// The job's settings. Scenarios, fixes and `--set` all change them by name, through one table.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace rankdrill {

struct Settings {
  static constexpr int kLongestWaitMs = 3'600'000;

  int steps = 40;
  int micro_batch = 4;
  int grad_accumulation = 1;
  int sequence_length = 32;
  int short_sequence_steps = 0;  // The first steps train on half-length sequences.
  int layers = 2;
  int width = 64;
  int heads = 4;
  double learning_rate = 3e-3;
  int warmup_steps = 8;
  std::string warmup_shape = "linear";
  double weight_decay = 0.1;
  double grad_clip = 0;  // 0 leaves gradients as they are.
  bool stop_on_nan = false;
  int checkpoint_every = 20;  // 0 writes none.
  int data_seed = 1;
  std::string rendezvous = "store";
  int init_timeout_ms = 2000;
  int collective_timeout_ms = 2000;
  int grace_ms = 1200;  // How long the launcher lets the other ranks run after one fails.
  double gpu_memory_mib = 8;

  // Throws BadInput for an unknown name or a value out of range.
  void set(std::string_view name, std::string_view value);
  std::string get(std::string_view name) const;

  // Throws BadInput if settings that are each valid cannot work together.
  void check() const;

  int global_batch(int world_size) const { return micro_batch * grad_accumulation * world_size; }

  // One "name = value" line for each setting.
  std::string to_text() const;
  static Settings from_text(std::string_view text);
  static Strings names();
};

}  // namespace rankdrill
