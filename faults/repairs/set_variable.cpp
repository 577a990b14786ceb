// Exports a variable on a node. Only listed ones can be set, because others (LD_PRELOAD, and the
// NCCL_* that name a plugin or a file) would let a scenario run code or write files.
#include <fmt/format.h>

#include <map>
#include <string>

#include "base/text.h"
#include "faults/mechanism.h"

namespace rankdrill::faults {
namespace {

// Each with the values that it can have. One that lists none can have any text.
const std::map<std::string, Strings>& settable_variables() {
  static const std::map<std::string, Strings> variables = {
      {"CUDA_LAUNCH_BLOCKING", {"0", "1"}},
      {"MASTER_ADDR", {}},
      {"MASTER_PORT", {}},
      {"NCCL_DEBUG", {}},
      {"NCCL_DEBUG_SUBSYS", {}},
      {"NCCL_IB_DISABLE", {}},
      {"NCCL_IB_GID_INDEX", {}},
      {"NCCL_IB_HCA", {}},
      {"NCCL_IB_QPS_PER_CONNECTION", {"1", "2", "4"}},
      {"NCCL_IB_RETRY_CNT", {}},
      {"NCCL_IB_TIMEOUT", {}},
      {"NCCL_NET", {}},
      {"NCCL_NET_GDR_LEVEL", {"LOC", "PIX", "PXB", "PHB", "SYS"}},
      {"NCCL_P2P_DISABLE", {}},
      {"NCCL_SHM_DISABLE", {}},
      {"NCCL_SOCKET_IFNAME", {}},
      {"OMP_NUM_THREADS", {}},
      {"PROFILER", {"torch"}},
      {"PYTORCH_ALLOC_CONF", {}},
      {"PYTORCH_CUDA_ALLOC_CONF", {}},
      {"TORCH_CPP_LOG_LEVEL", {"INFO", "WARNING", "ERROR"}},
      {"TORCH_DISTRIBUTED_DEBUG", {"OFF", "INFO", "DETAIL"}},
      {"TORCH_NCCL_DESYNC_DEBUG", {"0", "1"}}};
  return variables;
}

// PyTorch judges the values. Its other options need a real driver, such as backend:cudaMallocAsync.
void check_allocator_options(const std::string& name, const std::string& value) {
  for (const std::string& option : split_at(value, ',')) {
    const std::string key = option.substr(0, option.find(':'));
    if (key == option ||
        (key != "expandable_segments" && key != "max_split_size_mb" &&
         key != "garbage_collection_threshold" && key != "roundup_power2_divisions")) {
      throw BadArgument(
          "value",
          fmt::format(
              "{} takes OPTION:VALUE, where the option is expandable_segments, max_split_size_mb, "
              "garbage_collection_threshold or roundup_power2_divisions, not '{}'",
              name, option));
    }
  }
}

}  // namespace

void set_variable(World& world, const Arguments& arguments) {
  Strings names;
  for (const auto& [name, values] : settable_variables()) names.push_back(name);
  const std::string& name = names[arguments.choice("name", names)];
  std::string value = arguments.text("value");
  if (const Strings& values = settable_variables().at(name); !values.empty())
    value = values[arguments.choice("value", values)];
  if (name == "MASTER_ADDR") value = arguments.address("value", world);
  if (name == "MASTER_PORT") value = std::to_string(arguments.port("value"));
  if (name.ends_with("_ALLOC_CONF")) check_allocator_options(name, value);
  for (Node* node : arguments.nodes(world)) node->environment[name] = value;
}

}  // namespace rankdrill::faults
