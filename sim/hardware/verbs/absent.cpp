// What the virtual adapter lacks. In a tool these would otherwise reach the real libraries, which
// know neither our objects nor that they must leave a real adapter alone. This file includes none
// of their headers, since on x86-64 a function may ignore the arguments that it is passed.
#include <cerrno>

extern "C" {

void* no_object() {
  errno = EOPNOTSUPP;
  return nullptr;
}

int no_feature() { return errno = EOPNOTSUPP; }

#define LACKS(name, function) [[gnu::alias(#function)]] decltype(function) name

// Without it, GPUDirect depends on nvidia_peermem.
LACKS(ibv_reg_dmabuf_mr, no_object);
LACKS(ibv_create_ah, no_object);
LACKS(ibv_create_comp_channel, no_object);
LACKS(ibv_create_srq, no_object);
LACKS(mlx5dv_create_qp, no_object);
LACKS(mlx5dv_open_device, no_object);
LACKS(rdma_create_event_channel, no_object);
LACKS(ibv_query_ece, no_feature);
LACKS(ibv_set_ece, no_feature);
LACKS(mlx5dv_devx_general_cmd, no_feature);

#undef LACKS

}  // extern "C"
