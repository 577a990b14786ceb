#include "sim/hardware/cuda/properties.h"

#include <algorithm>
#include <cstring>

namespace rankdrill::vgpu {
namespace {

struct Property {
  cudaDeviceAttr attribute;
  int value;
  int offset_in_12, offset_in_13;  // In cudaDeviceProp. Zero where it has no such field.
};

// Where the field is a size_t, the value is its low half.
constexpr std::array<Property, 29> kProperties = {{
    {cudaDevAttrMaxSharedMemoryPerBlock, 49'152, 296, 296},
    {cudaDevAttrMaxRegistersPerBlock, 65'536, 304, 304},
    {cudaDevAttrWarpSize, 32, 308, 308},
    {cudaDevAttrMaxThreadsPerBlock, 1024, 320, 320},
    {cudaDevAttrMaxBlockDimX, 1024, 324, 324},
    {cudaDevAttrMaxBlockDimY, 1024, 328, 328},
    {cudaDevAttrMaxBlockDimZ, 64, 332, 332},
    {cudaDevAttrMaxGridDimX, INT32_MAX, 336, 336},
    {cudaDevAttrMaxGridDimY, 65'535, 340, 340},
    {cudaDevAttrMaxGridDimZ, 65'535, 344, 344},
    {cudaDevAttrClockRate, 1'410'000, 348, 0},
    {cudaDevAttrTotalConstantMemory, 65'536, 352, 352},
    {cudaDevAttrComputeCapabilityMajor, kComputeMajor, 360, 360},
    {cudaDevAttrComputeCapabilityMinor, kComputeMinor, 364, 364},
    {cudaDevAttrMultiProcessorCount, 108, 388, 384},
    {cudaDevAttrCanMapHostMemory, 1, 400, 392},
    {cudaDevAttrConcurrentKernels, 1, 576, 560},
    {cudaDevAttrEccEnabled, 1, 580, 564},
    {cudaDevAttrPciBusId, kFirstPciBus, 584, 568},
    {cudaDevAttrPciDeviceId, 0, 588, 572},
    {cudaDevAttrPciDomainId, kPciDomain, 592, 576},
    {cudaDevAttrUnifiedAddressing, 1, 604, 588},
    {cudaDevAttrMemoryClockRate, 1'593'000, 608, 0},
    {cudaDevAttrGlobalMemoryBusWidth, 5120, 612, 592},
    {cudaDevAttrL2CacheSize, 41'943'040, 616, 596},
    {cudaDevAttrMaxThreadsPerMultiProcessor, 2048, 624, 604},
    {cudaDevAttrMaxSharedMemoryPerMultiprocessor, 167'936, 640, 624},
    {cudaDevAttrMaxRegistersPerMultiprocessor, 65'536, 648, 632},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, 166'912, 696, 672},
}};
constexpr std::size_t kBytesIn12 = 1032, kBytesIn13 = 1008;

}  // namespace

int attribute_of(const Context& context, int attribute) {
  if (attribute == cudaDevAttrGPUDirectRDMASupported)
    return NodeState::of_this_node().has_fabric() ? 1 : 0;
  const auto* found = std::ranges::find(kProperties, attribute, &Property::attribute);
  if (found == kProperties.end()) return 0;
  return found->value + (attribute == cudaDevAttrPciBusId ? context.gpu() : 0);
}

void write_properties(const Context& context, int cuda_major, std::byte* out) {
  const auto put = [&](std::size_t offset, const auto& value) {
    std::memcpy(out + offset, &value, sizeof value);
  };
  std::memset(out, 0, cuda_major == 12 ? kBytesIn12 : kBytesIn13);
  std::ranges::copy(std::string_view(kGpuName), reinterpret_cast<char*>(out));
  put(offsetof(cudaDeviceProp, uuid), uuid_of(context.gpu()));
  put(offsetof(cudaDeviceProp, totalGlobalMem), context.state().capacity);
  for (const Property& each : kProperties) {
    const int offset = cuda_major == 12 ? each.offset_in_12 : each.offset_in_13;
    if (offset != 0) put(offset, attribute_of(context, each.attribute));
  }
}

}  // namespace rankdrill::vgpu
