// The processes of one test. They share small messages through a store that the first one serves,
// and when one fails they all end, as they would under MPI.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "base/text.h"
#include "runner/node/node_tests/all_reduce/placement.h"
#include "sim/comm/store.h"
#include "sim/comm/watchdog.h"

namespace rankdrill::all_reduce {

// As nccl-tests' exit codes.
enum class Failure { kOther = 1, kCuda = 2, kNccl = 3, kTimeout = 4, kTooFewGpus = 5, kWrong = 7 };

// Every process makes the same calls in the same order. A lost connection throws.
class Team {
 public:
  Team(Placement placement, std::chrono::seconds timeout);

  const Placement& placement() const { return placement_; }
  bool is_first() const { return placement_.process == 0; }

  // Returns once all the processes have called it.
  void meet();
  // The first process gets every one's message, and the others get none. Each is at most 2 kB.
  Strings gather(const std::string& message);
  // Gives the first process's message.
  std::string broadcast(const std::string& message);
  // Returns once the store has closed, so that the same test can start again at once.
  void part();

  // Does `work`, and fails the test if that outlasts the timeout. `poll` is called meanwhile.
  template <class Work>
  void within_timeout(const std::string& what, const Work& work, Watchdog::ErrorPoll poll = {}) {
    Watchdog::Watch watch(watchdog_, what, timeout_, std::move(poll));
    watch.allow_for_load();
    work();
  }

  // Ends all the processes. It is safe on any thread, and unwinds nothing, since a GPU's stream may
  // never finish.
  [[noreturn]] void fail(Failure failure, const std::string& message);

 private:
  std::unique_ptr<StoreClient> connect() const;
  void join_the_first();
  void wait_for_the_others();
  void end_with_the_others();
  std::string next_key();
  std::string key(const std::string& name) const { return placement_.id + "/" + name; }
  std::string receive(const std::string& name, int from);

  Placement placement_;
  std::chrono::seconds timeout_;
  int messages_ = 0;
  std::atomic<bool> has_met_ = false, is_over_ = false;
  std::optional<StoreServer> server_;
  std::unique_ptr<StoreClient> client_;
  Watchdog watchdog_;
  std::jthread listener_;  // It hears of another process's failure.
};

}  // namespace rankdrill::all_reduce
