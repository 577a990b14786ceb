#include "runner/node/strays.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <string>
#include <thread>

#include "base/clock.h"
#include "base/errors.h"
#include "base/files.h"
#include "runner/node/daemon.h"
#include "runner/node/processes.h"
#include "runner/node/rank_tools.h"
#include "sim/hardware/node_state.h"
#include "sim/node_paths.h"
#include "sim/recorder.h"

namespace rankdrill {
namespace {

// It never accepts, as a process that is stuck would not. The kernel still lets callers connect.
void listen_on(int port) {
  const int listener = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
  checked(bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
  checked(listen(listener, SOMAXCONN), "listen");
}

struct LimitedRank {
  pid_t pid;
  bool is_training;
};

// PyTorch starts a thread for the GPU's part of the backward pass, the first time that it runs one.
bool has_autograd_thread(pid_t pid) {
  std::error_code ended;
  for (fs::directory_iterator thread(fmt::format("/proc/{}/task", pid), ended), end; thread != end;
       thread.increment(ended)) {
    const std::string file = fmt::format("task/{}/comm", thread->path().filename().string());
    if (proc_file(pid, file.c_str()).starts_with("pt_autograd")) return true;
  }
  return false;
}

std::optional<LimitedRank> find_limited_rank(int local_rank) {
  for (const FlightRecord& record : recorder::records_of_this_node()) {
    if (record.local_rank == local_rank && kill(record.pid, 0) == 0)
      return LimitedRank{record.pid, record.step > 0};
  }
  // Only a node of the PyTorch job has that folder, so no other pays for this search.
  if (!fs::exists(node_path::here(kFlightRecorderFolder))) return std::nullopt;
  const std::string variable = fmt::format("LOCAL_RANK={}{}", local_rank, '\0');
  for (const ProcessInfo& each : processes_of_this_node()) {
    if (has_variable(each.pid, variable) && has_autograd_thread(each.pid))
      return LimitedRank{each.pid, true};
  }
  return std::nullopt;
}

// Only while the rank trains, so that its start is not held against the short deadlines.
void limit_for_one_period(int local_rank, int percent) {
  // A step's exchanges take several periods however fast the CPU is, so this sets its least time.
  constexpr std::chrono::microseconds kPeriod = Milliseconds(100);
  const std::optional<LimitedRank> rank = find_limited_rank(local_rank);
  if (!rank) return std::this_thread::sleep_for(Milliseconds(20));
  // A whole job could pass in one period, so a rank that has started is watched closely.
  if (!rank->is_training) return std::this_thread::sleep_for(Milliseconds(2));
  kill(rank->pid, SIGSTOP);
  std::this_thread::sleep_for(kPeriod * (100 - percent) / 100);
  kill(rank->pid, SIGCONT);
  std::this_thread::sleep_for(kPeriod * percent / 100);
}

}  // namespace

void run_stray(const Strings& arguments) {
  const auto number = [&](std::size_t at, int most) {
    return parse_integer(arguments.at(at - 1), arguments.at(at), 0, most);
  };
  if (arguments.size() == 2 && arguments[0] == "--port") {
    return in_a_daemon([&] { listen_on(number(1, 65'535)); }, pause);
  }
  if (arguments.size() == 4 && arguments[0] == "--gpu") {
    vgpu::GpuState& gpu = vgpu::NodeState::of_this_node().gpus[number(1, vgpu::kGpusPerNode - 1)];
    return in_a_daemon([&] { gpu.take(*gpu.hold(), std::size_t{1024} * number(3, INT32_MAX)); },
                       pause);
  }
  if (arguments.size() != 4 || arguments[0] != "--local-rank") throw BadInput("unknown arguments");
  const int local_rank = number(1, INT32_MAX);
  const int percent = number(3, 100);
  in_a_daemon([] {}, [&] { limit_for_one_period(local_rank, percent); });
}

}  // namespace rankdrill
