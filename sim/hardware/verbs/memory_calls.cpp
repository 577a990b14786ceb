// The calls that give an adapter memory. A GPU's memory is the host's, so GPUDirect needs no more.
#include "sim/hardware/verbs/engine.h"

#undef ibv_reg_mr  // verbs.h has a macro in front of the function.

namespace rankdrill::vgpu::verbs {

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names are clearer.
extern "C" {

ibv_pd* ibv_alloc_pd(ibv_context* context) { return new ibv_pd{context, 0}; }

int ibv_dealloc_pd(ibv_pd* domain) {
  delete domain;
  return 0;
}

ibv_mr* ibv_reg_mr_iova2(ibv_pd* domain, void* start, std::size_t bytes,
                         std::uint64_t first_address, unsigned access) {
  return made_or_null([&]() -> ibv_mr* {
    static constinit std::uint32_t last_key = 0x180000;
    const auto held = Engine::instance().lock();
    const std::uint32_t key = last_key += 0x101;
    auto* const region = new Region{{domain->context, domain, start, bytes, 0, key, key},
                                    first_address,
                                    access,
                                    LockedMemory(bytes)};
    Engine::instance().regions[key].reset(region);
    return region;
  });
}

ibv_mr* ibv_reg_mr(ibv_pd* domain, void* start, std::size_t bytes, int access) {
  return ibv_reg_mr_iova2(domain, start, bytes, reinterpret_cast<std::uintptr_t>(start), access);
}

int ibv_dereg_mr(ibv_mr* region) {
  const auto held = Engine::instance().lock();
  const std::uint32_t key = region->rkey;
  Engine::instance().regions.erase(key);
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace rankdrill::vgpu::verbs
