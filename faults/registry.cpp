// Every mechanism that a scenario can name. Each function is in the file of the same name.
#include "faults/mechanism.h"

namespace rankdrill::faults {

Fault::Apply wrong_master_addr, wrong_master_port, firewall_master_port, firewall_data_ports,
    gpu_oom, learning_rate_too_high, missing_data, small_files, fp16_overflow, bad_sample,
    noisy_gradients, activation_memory, batch_too_small, fp32_too_slow, model_too_large;
Repair::Apply open_ports, resize, restage_data, set_variable;

const std::vector<Fault>& all_faults() {
  static const std::vector<Fault> faults = {
      {"wrong-master-addr", {"node", "address"}, wrong_master_addr},
      {"wrong-master-port", {"node", "port"}, wrong_master_port},
      {"firewall-master-port", {"node", "verdict"}, firewall_master_port},
      {"firewall-data-ports", {"node", "verdict"}, firewall_data_ports},
      {"gpu-oom", {"micro_batch"}, gpu_oom},
      {"learning-rate-too-high", {"learning_rate"}, learning_rate_too_high},
      {"missing-data", {"node", "shard"}, missing_data},
      {"small-files", {"storage_open_ms"}, small_files},
      {"fp16-overflow", {"residual_scale"}, fp16_overflow},
      {"bad-sample", {"rank", "step"}, bad_sample},
      {"noisy-gradients", {"micro_batch"}, noisy_gradients},
      {"activation-memory", {"sequence_length"}, activation_memory},
      {"batch-too-small", {"micro_batch"}, batch_too_small},
      {"fp32-too-slow", {}, fp32_too_slow},
      {"model-too-large", {"layers", "width"}, model_too_large},
  };
  return faults;
}

const std::vector<Repair>& all_repairs() {
  static const std::vector<Repair> repairs = {
      {"open-ports", {"node", "first", "last"}, open_ports},
      {"resize", {"ranks"}, resize},
      {"restage-data", {"node"}, restage_data},
      {"set-variable", {"node", "name", "value"}, set_variable},
  };
  return repairs;
}

}  // namespace rankdrill::faults
