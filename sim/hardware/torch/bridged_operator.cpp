#include "bridged_operator.h"

#include <ATen/cuda/EmptyTensor.h>

#include <algorithm>

#include "assertion.h"
#include "host_views.h"
#include "kernel.h"
#include "random.h"
#include "registered_kernel.h"

namespace bridge {
namespace {

using c10::DispatchKey;

// These have had their turn, on the CUDA tensors.
constexpr c10::DispatchKeySet kAboveKernels =
    c10::autograd_dispatch_keyset_with_ADInplaceOrView | c10::autocast_dispatch_keyset;

// Not valid for an operator that only the CPU has.
c10::KernelFunction kernel_for(const c10::OperatorHandle& op, DispatchKey cuda_key) {
  for (const DispatchKey key : {cuda_key, DispatchKey::CompositeExplicitAutograd})
    if (op.hasKernelForDispatchKey(key)) return registered_kernel(op, key);
  return {};
}

bool has_cpu_kernel(const c10::OperatorHandle& op, DispatchKey cpu_key) {
  return op.hasKernelForDispatchKey(cpu_key) ||
         op.hasKernelForDispatchKey(DispatchKey::CompositeExplicitAutograd) ||
         op.hasKernelForDispatchKey(DispatchKey::CompositeImplicitAutograd);
}

// Keeps the operators that stand for one kernel out of torch.profiler's table.
class Unprofiled {
 public:
  Unprofiled() {
    if (!at::hasThreadLocalCallbacks()) return;
    callbacks_ = at::get_record_function_tls_();
    at::set_record_function_tls_({});
  }
  Unprofiled(const Unprofiled&) = delete;
  Unprofiled& operator=(const Unprofiled&) = delete;
  ~Unprofiled() {
    if (callbacks_) at::set_record_function_tls_(*callbacks_);
  }

 private:
  std::optional<at::RecordFunctionTLS> callbacks_;
};

// Whether it is the call's GPU. The first GPU that is seen becomes that.
bool join_device(Call& call, c10::Device device) {
  if (!device.is_cuda()) return false;
  if (call.device < 0) call.device = device.index();
  return call.device == device.index();
}

// If the error is that a result was too large for the host, asks the GPU for as much.
void raise_out_of_memory(const std::string& error, c10::DeviceIndex device) {
  constexpr std::string_view kBefore = "can't allocate memory: you tried to allocate ";
  const size_t found = error.find(kBefore);
  if (found == std::string::npos) return;
  const int64_t bytes = std::stoll(error.substr(found + kBefore.size()));
  at::detail::empty_strided_cuda({bytes}, {1}, at::kByte, c10::Device(at::kCUDA, device));
}

}  // namespace

void refuse(const std::string& what) {
  C10_THROW_ERROR(NotImplementedError,
                  "rankdrill's virtual GPU: cannot run " + what +
                      ". Use another operator, do this step on the CPU, or use real GPUs.");
}

BridgedOperator::BridgedOperator(const c10::OperatorHandle& op, DispatchKey key,
                                 DispatchKey cpu_key, Rule rule)
    : rule_(std::move(rule)),
      cost_(op),
      cpu_key_(cpu_key),
      cuda_kernel_(kernel_for(op, key)),
      generator_argument_(op.schema().argumentIndexWithName("generator")) {
  constexpr auto kStructured = DispatchKey::CompositeExplicitAutogradNonFunctional;
  if (key == DispatchKey::CUDA && op.hasKernelForDispatchKey(kStructured) &&
      !op.schema().is_mutable() && !rule_.shrinks_result)
    through_out_ = registered_kernel(op, kStructured);
  // Such a CPU kernel would draw from the CPU's generator, and ignore the GPU's seed.
  const bool ignores_seed = op.hasTag(at::Tag::nondeterministic_seeded) && !generator_argument_;
  can_run_ = rule_.compute || (has_cpu_kernel(op, cpu_key) && !ignores_seed);
}

// Sets the call's GPU. False if an argument is on a device where CUDA's kernel may not accept it.
bool BridgedOperator::find_device(Call& call) const {
  const auto& arguments = call.schema().arguments();
  for (size_t i = 0; i < arguments.size(); ++i) {
    IValue& value = call.values()[i];
    if (value.isTensor() && arguments[i].name() == rule_.scalar_from_any_gpu &&
        value.toTensor().dim() == 0 && value.toTensor().get_device() != call.device)
      value = value.toTensor().cpu();
    const auto is_placed = [&](const IValue& each) {
      if (!each.isTensor() || !each.toTensor().defined()) return true;
      const Tensor& tensor = each.toTensor();
      if (!tensor.is_cpu()) return join_device(call, tensor.device());
      return (value.isTensor() && tensor.dim() == 0 && !is_written(arguments[i])) ||
             std::ranges::count(rule_.cpu_arguments, arguments[i].name()) > 0;
    };
    if (value.isDevice()) join_device(call, value.toDevice());
    if (value.isGenerator() && !value.toGenerator().device().is_cuda()) return false;
    if (!(value.isList() ? std::ranges::all_of(value.toListRef(), is_placed) : is_placed(value)))
      return false;
  }
  if (call.device < 0) call.device = current_device();
  return true;
}

void BridgedOperator::compute(const Call& call) const {
  if (generator_argument_) {
    IValue& generator = call.values()[*generator_argument_];
    generator = host_generator(take_stream(generator.toOptional<at::Generator>(), call.device));
  }
  const RunningKernel kernel(call.device);
  if (rule_.compute)
    rule_.compute(call);
  else
    call.run_cpu_kernel();
}

void BridgedOperator::run(const Call& call) const {
  std::vector<IValue> arguments;
  if (rule_.asserts) arguments.assign(call.values().begin(), call.values().end());
  const bool is_modelled = has_modelled_clock();
  const VirtualGpuWork work = is_modelled ? cost_.of_arguments(call) : VirtualGpuWork();
  try {
    HostViews views(call);
    compute(call);
    views.return_to_gpu(call);
    if (is_modelled) cost_.charge(work, call);
  } catch (const c10::Error& error) {
    raise_out_of_memory(error.msg(), call.device);
    if (!rule_.asserts || !is_assertion(call, arguments, error.msg())) throw;
    fail_assertion(call, arguments, error.msg());
  }
}

void BridgedOperator::operator()(const c10::OperatorHandle& op, c10::DispatchKeySet keys,
                                 torch::jit::Stack* stack) const {
  const c10::impl::ExcludeDispatchKeyGuard guard(kAboveKernels);
  Call call(op, *stack, cpu_key_);
  if (!find_device(call) || (rule_.cuda_rejects != nullptr && rule_.cuda_rejects(call))) {
    TORCH_CHECK(cuda_kernel_.isValid(), "rankdrill's virtual GPU: ", call.name(),
                " needs its tensors on one GPU");
    return cuda_kernel_.callBoxed(op, keys, stack);
  }
  const Unprofiled unprofiled;
  if (through_out_.isValid()) return through_out_.callBoxed(op, keys, stack);
  if (!can_run_) refuse(call.name());
  run(call);
}

}  // namespace bridge
