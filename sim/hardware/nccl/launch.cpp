#include "sim/hardware/nccl/launch.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/errors.h"
#include "sim/hardware/cuda/devices.h"
#include "sim/hardware/cuda/symbols.h"
#include "sim/hardware/nccl/adapters.h"
#include "sim/hardware/nccl/idle.h"
#include "sim/hardware/nccl/layout.h"
#include "sim/hardware/nccl/link_time.h"

namespace rankdrill::vgpu {
namespace {

struct KnownKernels {
  const NcclLayout* layout;
  std::map<int, RingFunction> functions;
  std::map<const void*, DataType> one_rank_types;  // By the stub that launches each.
};

// Never freed, since a stream may still be running a kernel when the process exits.
const KnownKernels* known = nullptr;

void note_network_path(const Links& links, Context& context) {
  for (const std::optional<Link>* link : {&links.in, &links.out}) {
    if (link->has_value() && link->value().slots) context.note_network_path(path_of(link->value()));
  }
}

void run_kernel(const NcclKernel& kernel, Context& context) {
  BusyTime busy_time(context.state().communicating_ns);
  note_progress();  // The proxy may be resting on earlier work, and not have seen this.
  for (const WorkBatch& batch : kernel.batches) {
    for (const RingWork& work : batch.collectives) {
      Ring ring = read_ring(*known->layout, kernel.comm);
      ring.links.busy_time = &busy_time;
      note_network_path(ring.links, context);
      run_ring(ring, work);
    }
    run_transfers(batch.transfers, [&](const Transfer& transfer) {
      Links links = read_links(*known->layout, kernel.comm, transfer);
      links.busy_time = &busy_time;
      return links;
    });
  }
}

void run_kernel(const OneRankKernel& kernel, Context& context) {
  const BusyTime busy_time(context.state().communicating_ns);
  reduce(with_factor_loaded(kernel.reduction), kernel.operands);
}

double modelled_ms(const NcclKernel& kernel, double link_gbps) {
  return link_time_ms(kernel.batches, ranks_of(kernel.comm), link_gbps);
}

double modelled_ms(const OneRankKernel& /*kernel*/, double /*link_gbps*/) { return 0; }

template <class Kernel>
cudaError_t enqueue_kernel(cudaStream_t handle, Kernel kernel) {
  return on_stream(handle, [&](Stream& stream) {
    Context& context = context_of(stream.traits().device);
    if (const cudaError_t error = context.launch_collective()) return error;
    if (ModelledClock* clock = context.modelled_clock()) {
      const double ms = modelled_ms(kernel, clock->settings().link_gbps);
      clock->add_collective(context.paced_ms(ms));
    }
    stream.enqueue([kernel = std::move(kernel), &context] { run_kernel(kernel, context); });
    return cudaSuccess;
  });
}

// A launch may name an event that is reached when its kernel starts. The driver's attributes and
// the runtime's have the same layout.
template <class Attribute>
void record_start(std::span<Attribute> attributes, cudaStream_t handle) {
  constexpr int kLaunchCompletionEvent = 12;  // Headers before CUDA 12.3 lack the name.
  for (Attribute& attribute : attributes) {
    if (static_cast<int>(attribute.id) != kLaunchCompletionEvent) continue;
    auto* value = reinterpret_cast<std::byte*>(&attribute) + alignof(Attribute);
    cudaEventRecord(*reinterpret_cast<cudaEvent_t*>(value), handle);
  }
}

cudaError_t refuse_nccl_kernel(std::string_view that) {
  return refuse(fmt::format("a kernel of NCCL's that {}", that),
                "Turn off the setting, plugin or feature that asks for it, or use real GPUs.");
}

}  // namespace

void learn_nccl_kernels(const void* address, int nccl_version) {
  KnownKernels kernels{.layout = find_layout(nccl_version), .functions = {}, .one_rank_types = {}};
  if (kernels.layout == nullptr) {
    throw CannotRun(fmt::format("it is NCCL {}, and the virtual GPU knows {}",
                                release_text(nccl_version), known_releases()));
  }
  const Symbols symbols(address);
  const std::vector<Symbols::Symbol> all = symbols.defined("");
  const auto table = std::ranges::find(all, kFunctionTableSymbol, &Symbols::Symbol::name);
  if (table == all.end()) {
    throw CannotRun("it is stripped, and the virtual GPU needs its symbol table");
  }
  kernels.functions =
      ring_functions({reinterpret_cast<const int*>(table->address), table->bytes / sizeof(int)},
                     kernels.layout->first_reduction_row);
  if (kernels.functions.empty()) {
    throw CannotRun(fmt::format("its table of kernels is not that of NVIDIA's NCCL {}",
                                release_text(nccl_version)));
  }
  for (const Symbols::Symbol& symbol : all) {
    if (const auto type = one_rank_kernel_type(symbol.name)) {
      kernels.one_rank_types[symbol.address] = *type;
    }
  }
  known = new KnownKernels(std::move(kernels));
}

cudaError_t launch_nccl_kernel(const CUlaunchConfig* config, CUfunction /*kernel*/,
                               void** /*parameters*/, void** extra) {
  // NCCL passes {BUFFER_POINTER, arguments, BUFFER_SIZE, &size, END}.
  if (extra == nullptr) return refuse_nccl_kernel("is not a collective, a send or a receive");
  const std::span arguments(static_cast<std::byte*>(extra[1]),
                            *static_cast<std::size_t*>(extra[3]));
  record_start(std::span(config->attrs, config->numAttrs), config->hStream);
  try {
    return enqueue_kernel(config->hStream,
                          decode_kernel(*known->layout, known->functions, arguments));
  } catch (const UnsupportedKernel& error) {
    return refuse_nccl_kernel(error.what());
  }
}

cudaError_t launch_one_rank_kernel(const cudaLaunchConfig_t* config, const void* stub,
                                   void** arguments) {
  const auto type = known->one_rank_types.find(stub);
  if (type == known->one_rank_types.end()) {
    return refuse_nccl_kernel("is not a collective, a send or a receive");
  }
  record_start(std::span(config->attrs, config->numAttrs), config->stream);
  return enqueue_kernel(config->stream, decode_one_rank_kernel(type->second, arguments));
}

}  // namespace rankdrill::vgpu
