// What the adapters do for one process without being called: a thread that moves packets, times
// requests out and raises events. It also owns the process's verbs objects.
#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "sim/hardware/verbs/hooks.h"
#include "sim/hardware/verbs/queue_pair.h"

namespace rankdrill::vgpu::verbs {

class Engine {
 public:
  // Its thread starts with the first call, and it lasts as long as the process. Throws
  // std::system_error.
  static Engine& instance();
  static void set_hooks(const VerbsHooks& hooks);

  // Every other member needs this to be held.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  // After a user's thread has changed a pair or posted to it: sends at once whatever can go.
  void attend_to(QueuePair& pair);
  // Fills `taken` from the queue. A caller that would spin sleeps here for a moment instead.
  int take_completions(std::unique_lock<std::mutex>& held, CompletionQueue& queue,
                       std::span<ibv_wc> taken);
  void remove(const QueuePair& pair);

  const Region* region_with(std::uint32_t key) const;
  Packet& spare_packet() { return packet_; }
  void note_completion() { has_completions_ = true; }
  // Its counters have moved, so /sys is to be rewritten soon.
  void note_counted(Port port);
  void write_counters();

  std::list<OpenDevice> devices;
  std::map<std::uint32_t, std::unique_ptr<Region>> regions;  // By key.
  std::list<QueuePair> pairs;

 private:
  Engine();
  [[noreturn]] void run();
  void work_once(std::vector<pollfd>& sockets);

  std::mutex mutex_;
  std::condition_variable completed_;
  Descriptor doorbell_;
  std::int64_t wakes_at_ns_ = 0, counters_written_ns_ = 0;
  bool has_completions_ = false;
  std::vector<Port> counted_;
  Packet packet_{};
};

}  // namespace rankdrill::vgpu::verbs
