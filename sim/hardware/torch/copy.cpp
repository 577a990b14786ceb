#include "copy.h"

#include <ATen/ops/copy_native.h>

#include "cost.h"
#include "host_views.h"
#include "kernel.h"

namespace bridge {

Tensor& copy(Tensor& to, const Tensor& from, bool non_blocking) {
  if (to.is_same(from)) return to;
  const c10::impl::ExcludeDispatchKeyGuard guard(
      c10::autograd_dispatch_keyset_with_ADInplaceOrView);
  Tensor target = to.is_cuda() ? host_view(to) : to;
  const Tensor source = from.is_cuda() ? host_view(from) : from;
  // Sharing a storage lets the CPU's kernel report an overlap.
  if (to.is_alias_of(from)) target.unsafeGetTensorImpl()->set_storage_keep_dtype(source.storage());
  // A copy between GPUs is ordered after the current streams of both.
  if (to.is_cuda() && from.is_cuda() && to.device() != from.device()) {
    const RunningKernel wait(from.device().index());
  }
  const c10::DeviceIndex device = (to.is_cuda() ? to : from).device().index();
  const RunningKernel kernel(device);
  at::native::copy_(target, source);
  if (has_modelled_clock()) {
    const VirtualGpuWork work{.bytes = bytes_in(to) + bytes_in(from),
                              .blocks_host = to.is_cuda() != from.is_cuda() && !non_blocking};
    virtual_gpu_model_kernel(device, &work);
  }
  return to;
}

}  // namespace bridge
