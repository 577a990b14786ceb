// Every mechanism that a scenario can name. Each function is in the file of the same name.
#include "faults/mechanism.h"

namespace rankdrill::faults {

Fault::Apply wrong_master_addr, wrong_master_port, firewall_master_port, firewall_data_ports,
    gpu_oom, learning_rate_too_high, missing_data;
Repair::Apply open_ports, restage_data, set_variable;

const std::vector<Fault>& all_faults() {
  static const std::vector<Fault> faults = {
      {"wrong-master-addr", {"node", "address"}, wrong_master_addr},
      {"wrong-master-port", {"node", "port"}, wrong_master_port},
      {"firewall-master-port", {"node", "verdict"}, firewall_master_port},
      {"firewall-data-ports", {"node", "verdict"}, firewall_data_ports},
      {"gpu-oom", {"micro_batch"}, gpu_oom},
      {"learning-rate-too-high", {"learning_rate"}, learning_rate_too_high},
      {"missing-data", {"node", "shard"}, missing_data},
  };
  return faults;
}

const std::vector<Repair>& all_repairs() {
  static const std::vector<Repair> repairs = {
      {"open-ports", {"node", "first", "last"}, open_ports},
      {"restage-data", {"node"}, restage_data},
      {"set-variable", {"node", "name", "value"}, set_variable},
  };
  return repairs;
}

}  // namespace rankdrill::faults
