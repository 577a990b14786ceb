// The firmware on a GPU's system processor stops answering its driver. NCCL's kernel launch really
// never returns; only the driver's Xid line is staged.
#include <fmt/format.h>

#include "faults/mechanism.h"

namespace rankdrill::faults {

std::string gsp_timeout(World& world, const Arguments& arguments) {
  return fmt::format("The firmware of {} was made to stop answering.",
                     give_flaw(world, arguments, vgpu::Flaw::kFirmwareHang));
}

}  // namespace rankdrill::faults
