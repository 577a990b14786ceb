#include "sim/rank.h"

#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/errors.h"
#include "base/text.h"
#include "sim/comm/collective_check.h"
#include "sim/comm/rendezvous.h"
#include "sim/control.h"
#include "sim/log.h"
#include "sim/recorder.h"

namespace rankdrill {
namespace {

// A trace is for a person to read, so it holds the first steps of the first ranks.
constexpr int kTracedSteps = 3, kTracedRanks = 8;
constexpr unsigned kAbortLimitSeconds = 10;

// NCCL's threads may still be running, so no static destructor may.
[[noreturn]] void exit_now(int code) {
  std::fflush(stdout);
  _exit(code);
}

// ncclCommAbort waits for the GPU and for NCCL's threads, and is known to hang. An alarm needs no
// thread, lock or memory, any of which a failing rank may lack.
void exit_failed_within(unsigned seconds) {
  std::signal(SIGALRM, [](int /*signal*/) { _exit(EXIT_FAILURE); });
  alarm(seconds);
}

// Call before any other thread starts, so that they all leave the signal to this one.
void log_termination() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    log::warning("main", "received SIGTERM");
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(signal);
  }).detach();
}

void log_start(const Peers& peers, const Settings& settings) {
  log::info("main", "rank {} of {} on {}, local rank {}, pid {}", peers.rank, peers.world_size,
            this_host_name(), peers.local_rank, getpid());
  if (std::getenv("OMP_NUM_THREADS") == nullptr && peers.local_rank == 0) {
    log::warning("main", "OMP_NUM_THREADS is not set; each rank computes on one thread");
  }
  if (peers.rank == 0) log::write("INFO", "config", settings.to_text());
}

// Owns everything that must stay as it is, sockets and all, while a failure is examined.
class Rank {
 public:
  Rank(RankOptions options, Peers peers, Settings settings)
      : options_(std::move(options)),
        peers_(std::move(peers)),
        settings_(std::move(settings)),
        launcher_(options_.supervised),
        device_(
            open_device(options_.gpu.value_or(peers_.local_rank), settings_.launch_overhead_us)),
        nccl_(load_nccl()),
        memory_(*device_, static_cast<std::size_t>(settings_.gpu_memory_mib * (1U << 20U)),
                options_.own_gpu ? DeviceMemory::kOwnGpu : DeviceMemory::kSharedGpu),
        watchdog_([this](const Trouble& trouble) { fail("watchdog", trouble); }),
        comm_(nccl_, *device_, watchdog_, peers_, Milliseconds(settings_.collective_timeout_ms)) {}

  [[noreturn]] void run() {
    try {
      log::info("main", "using {} with {}", device_->name(), format_bytes(memory_.capacity()));
      options_.check_collectives ? check() : train();
    } catch (const std::exception& error) {
      fail("main", {Trouble::kError, fmt::format("stopped {}: {}", position(), error.what())});
    }
    exit_now(EXIT_SUCCESS);
  }

 private:
  void train() {
    std::vector<Hook> hooks;
    for (const HookRequest& each : launcher_.receive_hooks()) hooks.push_back(make_hook(each));
    trainer_.emplace(memory_, comm_, settings_, options_.volumes, std::move(hooks));
    launcher_.send_and_wait(
        {.kind = RankEvent::kReady,
         .start = {peers_.world_size, settings_.to_text(), options_.volumes.data}});
    connect();
    launcher_.send({RankEvent::kConnected});
    int steps = 0;
    trainer_->run([&](const StepMetrics& step, const StepTrace& trace) {
      const bool traced = ++steps <= kTracedSteps && peers_.rank < kTracedRanks;
      launcher_.send_and_wait({RankEvent::kStep, step, traced ? trace : StepTrace{}});
    });
    const recorder::Frame frame("done, and waiting for the other ranks to be");
    report_stop(RankEvent::kFinished);
    comm_.close();
  }

  void check() {
    connect();
    const std::string sizes = check_collectives(comm_, memory_);
    comm_.close();
    log::info("check", "all exact on NCCL {}, at {}", nccl_.version_text(), sizes);
  }

  std::string position() const {
    if (options_.check_collectives) return "while checking the collectives";
    return trainer_ ? trainer_->position() : "while building the model";
  }

  NcclApi load_nccl() {
    try {
      const NcclApi nccl = device_->load_nccl(options_.nccl);
      log::info("main", "loaded NCCL {} from {}", nccl.version_text(), options_.nccl.string());
      return nccl;
    } catch (const CannotRun& error) {
      throw CannotRun(fmt::format("{}: {}", options_.nccl.string(), error.what()));
    }
  }

  void connect() {
    const Milliseconds limit(settings_.init_timeout_ms);
    const bool by_store = settings_.rendezvous == "store";
    log::info("comm", "meeting the other ranks through {}",
              by_store ? "the store" : "NCCL's bootstrap");
    comm_.connect(by_store ? store_.meet(nccl_, peers_, watchdog_, limit)
                           : id_from_master_endpoint(nccl_, peers_),
                  limit);
    comm_.prove(memory_);
  }

  void report_stop(RankEvent::Kind kind) {
    launcher_.send_and_wait(
        {.kind = kind, .metrics = {.memory = memory_.at_peak()}, .refused = memory_.refused()});
  }

  // From the main thread or the watchdog's. The first to fail reports, and the other waits here.
  [[noreturn]] void fail(std::string_view part, const Trouble& trouble) {
    failing_.lock();
    log::write("ERROR", part, trouble.message);
    try {
      report_stop(trouble.kind == Trouble::kTimeout ? RankEvent::kTimedOut : RankEvent::kFailed);
    } catch (const std::exception& error) {
      // Unwinding would free buffers, which waits for a collective that may never end.
      log::warning("main", "{}", error.what());
    }
    exit_failed_within(kAbortLimitSeconds);
    comm_.abort();
    exit_now(EXIT_FAILURE);
  }

  RankOptions options_;
  Peers peers_;
  Settings settings_;
  LauncherLink launcher_;
  std::mutex failing_;
  std::unique_ptr<Device> device_;
  NcclApi nccl_;
  DeviceMemory memory_;
  Watchdog watchdog_;
  StoreRendezvous store_;
  Communicator comm_;
  std::optional<Trainer> trainer_;
};

}  // namespace

void run_rank(const RankOptions& options) {
  try {
    const Peers peers = Peers::from_environment();
    log::start(peers.rank);
    recorder::start(peers.rank, peers.local_rank);
    const Settings settings = Settings::from_text(read_file(options.config));
    settings.check(peers.world_size);
    if (settings.needs_pytorch())
      throw BadInput(fmt::format("this program has no {} parallelism", settings.parallelism));
    // By default malloc raises both as large blocks are freed, and then keeps such blocks. These
    // values still let it keep the smaller ones that every step uses.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 2 << 20);
    std::signal(SIGPIPE, SIG_IGN);
    log_termination();
    log_start(peers, settings);
    Rank(options, peers, settings).run();
  } catch (const std::exception& error) {
    log::error("main", "cannot start: {}", error.what());
    exit_now(EXIT_FAILURE);
  }
}

}  // namespace rankdrill
