#include "cost.h"

#include <ATen/Context.h>

#include <set>

#include "precision.h"

namespace bridge {
namespace {

double bytes_in_value(const IValue& value) {
  if (value.isTensor()) return bytes_in(value.toTensor());
  double bytes = 0;
  if (value.isList())
    for (const IValue& each : value.toListRef()) bytes += bytes_in_value(each);
  return bytes;
}

bool is_plain_matrix(const Tensor& tensor) {
  return tensor.defined() && !tensor.is_nested() && tensor.dim() >= 2;
}

bool allows_tf32() try { return at::globalContext().allowTF32CuBLAS(); } catch (const c10::Error&) {
  return true;  // It was turned on through fp32_precision, and then PyTorch refuses this question.
}

// The factors are the last two tensors that are not written.
void count_product(const Call& call, VirtualGpuWork& work) {
  const Tensor* left = nullptr;
  const Tensor* right = nullptr;
  const auto& arguments = call.schema().arguments();
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (call.values()[i].isTensor() && !is_written(arguments[i]))
      left = std::exchange(right, &call.values()[i].toTensor());
  }
  if (left == nullptr || !is_plain_matrix(*left) || !is_plain_matrix(*right)) return;
  const double flops = 2.0 * left->numel() * right->size(-1);
  if (is_16_bit(left->scalar_type()))
    work.half_flops = flops;
  else
    (allows_tf32() ? work.tf32_flops : work.fp32_flops) = flops;
}

// Each of the products is as large as that of the queries and the keys. A causal mask skips half.
void count_attention(const Call& call, int products, VirtualGpuWork& work) {
  const Tensor query = call.tensor("query");
  const Tensor key = call.tensor("key");
  if (!is_plain_matrix(query) || !is_plain_matrix(key)) return;
  const double share = call["is_causal"].toBool() ? 0.5 : 1;
  (is_16_bit(query.scalar_type()) ? work.half_flops : work.fp32_flops) =
      2 * share * products * query.numel() * key.size(-2);
}

}  // namespace

bool has_modelled_clock() {
  static const bool has = virtual_gpu_has_modelled_clock();
  return has;
}

double bytes_in(const Tensor& tensor) {
  if (!tensor.defined() || tensor.layout() != at::kStrided || tensor.is_nested()) return 0;
  const auto sizes = tensor.sizes();
  const auto strides = tensor.strides();
  double bytes = tensor.element_size();
  for (size_t dim = 0; dim < sizes.size(); ++dim) bytes *= strides[dim] != 0 ? sizes[dim] : 1;
  return bytes;
}

OperatorCost::OperatorCost(const c10::OperatorHandle& op)
    : returns_new_tensors_(!op.schema().is_mutable()),
      returns_to_host_(op.hasTag(at::Tag::data_dependent_output)) {
  static const std::set<std::string_view> products = {
      "aten::mm",      "aten::bmm",      "aten::addmm",  "aten::addmm_", "aten::_addmm_activation",
      "aten::baddbmm", "aten::baddbmm_", "aten::addbmm", "aten::addbmm_"};
  const c10::FunctionSchema& schema = op.schema();
  const std::string& name = schema.name();
  if (products.contains(name)) arithmetic_ = Arithmetic::kProduct;
  if (name.starts_with("aten::_scaled_dot_product_") && schema.argumentIndexWithName("is_causal"))
    arithmetic_ =
        name.ends_with("_backward") ? Arithmetic::kAttentionBackward : Arithmetic::kAttention;
}

VirtualGpuWork OperatorCost::of_arguments(const Call& call) const {
  VirtualGpuWork work;
  const auto& arguments = call.schema().arguments();
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool is_updated = is_written(arguments[i]) && !arguments[i].is_out();
    work.bytes += (is_updated ? 2 : 1) * bytes_in_value(call.values()[i]);
  }
  if (arithmetic_ == Arithmetic::kProduct) count_product(call, work);
  if (arithmetic_ == Arithmetic::kAttention) count_attention(call, 2, work);
  // The backward pass computes the scores again, and then four gradients.
  if (arithmetic_ == Arithmetic::kAttentionBackward) count_attention(call, 5, work);
  return work;
}

void OperatorCost::charge(VirtualGpuWork work, const Call& call) const {
  if (returns_new_tensors_)
    for (const IValue& result : call.values()) work.bytes += bytes_in_value(result);
  work.blocks_host = returns_to_host_;
  virtual_gpu_model_kernel(call.device, &work);
}

}  // namespace bridge
