#include "sim/hardware/nccl/settings.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "sim/hardware/node_state.h"

namespace rankdrill::vgpu {
namespace {

struct Pin {
  std::string_view name;
  const char* value;  // Null to hide the variable, which leaves NCCL's default.
};

constexpr auto kPins = std::to_array<Pin>({
    // The Ring algorithm in the Simple protocol, even for a send of no bytes.
    {"NCCL_ALGO", "Ring"},
    {"NCCL_PROTO", "Simple"},
    {"NCCL_P2P_LL_THRESHOLD", "-1"},
    {"NCCL_ALLGATHERV_ENABLE", "0"},
    {"NCCL_NVLS_ENABLE", "0"},
    // One channel. A minimum beats a maximum, and the variable beats a communicator's minCTAs.
    {"NCCL_MAX_NCHANNELS", "1"},
    {"NCCL_MIN_CTAS", "1"},
    {"NCCL_MIN_NCHANNELS", nullptr},
    {"NCCL_MIN_NRINGS", nullptr},
    {"NCCL_MIN_P2P_NCHANNELS", nullptr},
    // A quarter of the default buffer, to save memory, and no chunk that is too large for it.
    {"NCCL_BUFFSIZE", "1048576"},
    {"NCCL_CHUNK_SIZE", nullptr},
    {"NCCL_CUMEM_ENABLE", "0"},
    {"NCCL_CUMEM_HOST_ENABLE", "0"},
    {"NCCL_NET_PLUGIN", "none"},
});

// With NVLink and GPUDirect, the transports' buffers are on the GPU, and a user's can be
// registered.
constexpr auto kPinsOnAFabric = std::to_array<Pin>({
    // The buffers of the two protocols that are not used would take 5 MiB for each connection.
    {"NCCL_LL_BUFFSIZE", "65536"},
    {"NCCL_LL128_BUFFSIZE", "65536"},
    {"NCCL_LOCAL_REGISTER", "0"},
    {"NCCL_PXN_DISABLE", "1"},
    {"NCCL_P2P_USE_CUDA_MEMCPY", nullptr},
});

}  // namespace

const char* pinned_setting(const char* name) {
  if (const auto* pin = std::ranges::find(kPins, name, &Pin::name); pin != kPins.end())
    return pin->value;
  const auto* pin = std::ranges::find(kPinsOnAFabric, name, &Pin::name);
  const bool is_pinned = pin != kPinsOnAFabric.end() && NodeState::of_this_node().has_fabric();
  return is_pinned ? pin->value : std::getenv(name);
}

}  // namespace rankdrill::vgpu
