// What really holds this process's sockets back, read from the kernel and not from a clock.
#pragma once

namespace rankdrill::all_reduce {

// The most that the node's traffic shaper, and the losses that TCP has seen so far, allow. With
// neither, it is infinite.
double socket_limit_gbps();

}  // namespace rankdrill::all_reduce
