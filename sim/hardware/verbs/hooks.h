// What the virtual libibverbs tells the virtual GPU, in a process whose NCCL has loaded it. NCCL's
// proxy sleeps there when it is idle (nccl/resting_calls.h), and so has to be woken.
#pragma once

extern "C" {

struct VerbsHooks {
  void (*on_arrival)();  // Data or a completion has come, on the adapter's own thread.
  void (*on_work)();     // The calling thread has posted a request, or taken a completion.
  void (*on_connect)();  // A queue pair is ready to send.
};

void virtual_verbs_set_hooks(const VerbsHooks* hooks);

}  // extern "C"
