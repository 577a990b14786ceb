#include "sim/hardware/verbs/engine.h"

#include <pthread.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "sim/hardware/fabric/sysfs.h"

namespace rankdrill::vgpu::verbs {
namespace {

// Another process may have changed an adapter, and nothing wakes this one for that.
constexpr std::int64_t kLookEveryNs = 50'000'000;
constexpr std::int64_t kWriteCountersEveryNs = 200'000'000;
constexpr std::int64_t kSecondNs = 1'000'000'000;

constinit std::atomic<const VerbsHooks*> nccl_hooks = nullptr;

void call_hook(void (*VerbsHooks::*hook)()) {
  if (const VerbsHooks* const hooks = nccl_hooks) (hooks->*hook)();
}

}  // namespace

Engine& Engine::instance() {
  static auto* const engine = new Engine;
  return *engine;
}

void Engine::set_hooks(const VerbsHooks& hooks) { nccl_hooks = &hooks; }

// The thread takes no signal: perftest times its tests with alarms, and expects them on its own.
Engine::Engine() : doorbell_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd")) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(&Engine::run, this).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Engine::attend_to(QueuePair& pair) {
  const bool is_due_sooner = pair.send_what_is_due() < wakes_at_ns_;
  if (pair.has_new_sockets() || is_due_sooner) eventfd_write(doorbell_.get(), 1);
  if (pair.attributes().qp_state == IBV_QPS_RTS) call_hook(&VerbsHooks::on_connect);
  call_hook(&VerbsHooks::on_work);
}

int Engine::take_completions(std::unique_lock<std::mutex>& held, CompletionQueue& queue,
                             std::span<ibv_wc> taken) {
  // NCCL's proxy serves many queues, and has a sleep of its own.
  if (queue.done.empty() && nccl_hooks == nullptr)
    completed_.wait_for(held, std::chrono::milliseconds(1));
  const auto count = std::min(std::ssize(queue.done), std::ssize(taken));
  std::copy_n(queue.done.begin(), count, taken.begin());
  queue.done.erase(queue.done.begin(), queue.done.begin() + count);
  if (count > 0) call_hook(&VerbsHooks::on_work);
  return static_cast<int>(count);
}

// The thread's wait keeps the pair's sockets open, so it is cut short.
void Engine::remove(const QueuePair& pair) {
  pairs.remove_if([&](const QueuePair& each) { return &each == &pair; });
  eventfd_write(doorbell_.get(), 1);
  write_counters();
}

const Region* Engine::region_with(std::uint32_t key) const {
  const auto found = regions.find(key);
  return found != regions.end() ? found->second.get() : nullptr;
}

void Engine::note_counted(Port port) {
  if (std::ranges::count(counted_, port) == 0) counted_.push_back(port);
}

// A process that has no descriptor to spare, or whose cluster is being removed, leaves /sys behind.
void Engine::write_counters() try {
  counters_written_ns_ = steady_ns();
  for (const Port port : std::exchange(counted_, {}))
    SysfsFolder(port.node).write_counters(port.index);
} catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
}

void Engine::run() {
  for (std::vector<pollfd> sockets;;) {
    work_once(sockets);
    const std::int64_t wait_ns = std::max<std::int64_t>(0, wakes_at_ns_ - steady_ns());
    const timespec wait{wait_ns / kSecondNs, wait_ns % kSecondNs};
    ppoll(sockets.data(), sockets.size(), &wait, nullptr);
  }
}

// `sockets` are those that the thread has waited on, and then those that it is to wait on next.
void Engine::work_once(std::vector<pollfd>& sockets) {
  std::unique_lock held = lock();
  eventfd_t rings = 0;
  if (!sockets.empty() && sockets.front().revents != 0) eventfd_read(doorbell_.get(), &rings);
  std::erase_if(sockets, [](const pollfd& each) { return each.revents == 0; });
  const std::vector<pollfd> ready = std::exchange(sockets, {{doorbell_.get(), POLLIN, 0}});
  for (OpenDevice& device : devices) device.report_changes();

  bool has_news = false;
  wakes_at_ns_ = steady_ns() + kLookEveryNs;
  for (QueuePair& pair : pairs) {
    std::vector<pollfd> own;
    pair.add_sockets_to(own);
    if (std::ranges::find_first_of(own, ready, {}, &pollfd::fd, &pollfd::fd) != own.end())
      has_news = pair.receive() || has_news;
    wakes_at_ns_ = std::min(wakes_at_ns_, pair.send_what_is_due());
    pair.add_sockets_to(sockets);
    pair.has_new_sockets();
  }
  has_news = std::exchange(has_completions_, false) || has_news;
  if (steady_ns() - counters_written_ns_ > kWriteCountersEveryNs) write_counters();
  held.unlock();
  if (!has_news) return;
  completed_.notify_all();
  call_hook(&VerbsHooks::on_arrival);
}

}  // namespace rankdrill::vgpu::verbs
