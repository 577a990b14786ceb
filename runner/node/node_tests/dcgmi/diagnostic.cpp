#include "runner/node/node_tests/dcgmi/diagnostic.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <map>
#include <set>
#include <thread>
#include <utility>

#include "base/clock.h"
#include "base/errors.h"
#include "base/files.h"
#include "runner/node/node_tests/dcgmi/tables.h"
#include "sim/device/memory.h"
#include "sim/node_paths.h"

namespace rankdrill::dcgm {
namespace {

// DCGM's statuses -30 and -51, as a shell sees them.
constexpr int kExitFoundError = 226, kExitIsolate = 205;

// Two at once would each find the other's memory in its way.
Descriptor hold_the_gpus() {
  Descriptor lock = open_file(node_path::here("/run/dcgmi.lock"), O_RDONLY | O_CREAT);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0)
    throw CannotRun("a diagnostic is already running on this node. Wait for it to end");
  return lock;
}

Verdict verdict_of(const Check& check, const Subject& subject) {
  Verdict verdict;
  try {
    check.run(subject, verdict);
  } catch (const OutOfMemory&) {
    verdict.fail("Error using CUDA API cudaMalloc failed: out of memory");
  } catch (const std::runtime_error& error) {
    verdict.fail(fmt::format("Error using CUDA API {}", error.what()));
    add_known_faults(subject.gpu, verdict);
  }
  return verdict;
}

// A call to a GPU whose firmware hangs never returns, so the test has a thread that can be left.
Verdict verdict_unless_hung(const Check& check, const Subject& subject) {
  std::packaged_task<Verdict()> test([=] { return verdict_of(check, subject); });
  std::future<Verdict> outcome = test.get_future();
  std::thread(std::move(test)).detach();
  while (outcome.wait_for(Milliseconds(50)) != std::future_status::ready) {
    if (!vgpu::is_hung(subject.gpu.state())) continue;
    smi::wait_for_firmware({subject.gpu});
    Verdict verdict;
    add_known_faults(subject.gpu, verdict);
    return verdict;
  }
  return outcome.get();
}

}  // namespace

int Diagnostic::run() const {
  const Descriptor lock = hold_the_gpus();
  unsetenv("CUDA_VISIBLE_DEVICES");  // DCGM's tests run in its daemon, which sees every GPU.
  const std::vector<int> on_the_bus = gpus.front().node.visible();

  DiagnosticTable table(gpus, is_verbose);
  std::set<int> unusable;
  int status = kExitDone;
  for (const Check& check : checks) {
    std::map<int, Verdict> verdicts;
    for (const smi::Gpu& gpu : gpus) {
      const auto device = std::ranges::find(on_the_bus, gpu.index) - on_the_bus.begin();
      const Verdict verdict =
          unusable.contains(gpu.index)
              ? Verdict{.result = Verdict::kSkip}
              : verdict_unless_hung(check, {gpu, static_cast<int>(device), diagnostic_seconds});
      const bool has_broken = vgpu::is_lost(gpu.state()) || vgpu::needs_reset(gpu.state());
      if (verdict.result == Verdict::kFail && (check.level == 1 || has_broken))
        unusable.insert(gpu.index);
      if (status != kExitIsolate && !verdict.warnings.empty())
        status = verdict.priority == Verdict::kIsolate ? kExitIsolate : kExitFoundError;
      verdicts[gpu.index] = verdict;
    }
    table.print(check, verdicts);
  }
  DiagnosticTable::print_end();
  return status;
}

}  // namespace rankdrill::dcgm
