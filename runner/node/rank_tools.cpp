#include "runner/node/rank_tools.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/errors.h"
#include "base/files.h"
#include "runner/node/processes.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

constexpr const char* kNoProcess = "has no process: it has ended, or was never started";
constexpr const char* kNoAnswer = "does not answer";
constexpr int kSecondsToAnswer = 3;

int job_variable(const char* name) {
  const char* value = std::getenv(name);
  return parse_integer(name, value != nullptr ? value : "", 0, INT16_MAX);
}

// It starts at once, so that a node's processes are all examined at the same moment.
class PySpy {
 public:
  // py-spy would wait for ever for a stopped process to stop again.
  PySpy(std::string title, pid_t pid)
      : title_(std::move(title)),
        pid_(pid),
        state_(process_state(pid)),
        command_(fmt::format("py-spy dump --pid {}{}", pid,
                             state_ == ProcessState::kStopped ? " --nonblocking" : "")),
        // NOLINTNEXTLINE(bugprone-command-processor): its one variable part is a number.
        output_(popen((command_ + " 2>&1").c_str(), "re"), pclose) {
    checked(output_ ? 0 : -1, command_);
  }

  void print() const {
    const std::string dump = read_all(fileno(output_.get()), command_);
    // The fork server keeps such a process until the evidence has been taken.
    if (dump.find("supervision.py:") != std::string::npos) {
      fmt::print("{} (pid {}) is exiting after an exception, whose traceback is in the log\n\n",
                 title_, pid_);
    } else {
      fmt::print("{} (pid {}, {}): {}\n{}\n\n", title_, pid_, describe(state_), command_,
                 trim(dump));
    }
  }

 private:
  std::string title_;
  pid_t pid_;
  ProcessState state_;
  std::string command_;
  std::unique_ptr<FILE, int (*)(FILE*)> output_;
};

// Each rank has a thread for this (sim/pytorch/job_monitor.py). Empty if it gives no answer.
std::string ask_rank(int rank, std::string_view question) {
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("{}/rank-{}.sock", node_path::here("/tmp"), rank)
      .copy(address.sun_path, sizeof address.sun_path - 1);
  const Descriptor line(checked(socket(AF_UNIX, SOCK_STREAM, 0), "socket"));
  const timeval limit{.tv_sec = kSecondsToAnswer};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
    setsockopt(line.get(), SOL_SOCKET, option, &limit, sizeof limit);
  if (connect(line.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) < 0 ||
      send(line.get(), question.data(), question.size(), MSG_NOSIGNAL) < 0)
    return "";
  std::string answer;
  for (std::string part; !(part = read_some(line.get())).empty();) answer += part;
  return answer;
}

// What to say of a rank that cannot be asked.
std::optional<std::string> why_silent(const TorchrunRank& each) {
  if (!each.pid) return kNoProcess;
  if (process_state(*each.pid) == ProcessState::kStopped) return "is stopped by a signal";
  return std::nullopt;
}

// Returns what became of it.
std::string dump_flight_recorder(const TorchrunRank& each) {
  const std::string own = node_path::here(kDumpPrefix) + std::to_string(each.rank);
  const fs::path shared = node_path::here(kFlightRecorderFolder) / fs::path(own).filename();
  const std::optional<std::string> silence = why_silent(each);
  const std::string dump = silence ? "" : ask_rank(each.rank, "flight-recorder\n");
  if (dump.ends_with('.')) {  // A whole pickle ends so.
    replace_file(shared, dump);
    return "dumped its Flight Recorder to " + shared.string();
  }
  const std::string reason = silence.value_or(kNoAnswer);
  if (fs::exists(own)) replace_file(shared, read_file(own));
  if (!fs::exists(shared)) return fmt::format("{}. It has left no dump", reason);
  return fmt::format("{}. Its last dump is {}", reason, shared.string());
}

}  // namespace

// A DataLoader's workers inherit their rank's variables.
std::vector<TorchrunRank> torchrun_ranks() {
  std::vector<ProcessInfo> job = processes_of_the_job();
  std::erase_if(
      job, [](const ProcessInfo& each) { return !has_variable(each.pid, "TORCHELASTIC_RUN_ID="); });
  const int count = job_variable("LOCAL_WORLD_SIZE");
  std::vector<TorchrunRank> ranks;
  for (int local = 0; local < count; ++local) {
    TorchrunRank& rank = ranks.emplace_back();
    rank.rank = job_variable("NODE_RANK") * count + local;
    for (const ProcessInfo& each : job) {  // Parents come first.
      if (!has_variable(each.pid, fmt::format("LOCAL_RANK={}{}", local, '\0'))) continue;
      if (each.name == "pt_data_worker") {
        rank.loader_workers.push_back(each.pid);
      } else if (!rank.pid) {
        rank.pid = each.pid;
      }
    }
  }
  return ranks;
}

void show_python_stacks(const Strings& /*arguments*/) {
  if (!fs::exists(node_path::here(node_path::kCommandTools) + "/py-spy"))
    throw CannotRun("py-spy is not installed. Get it with: python -m pip install py-spy");
  std::vector<PySpy> dumps;
  const std::vector<TorchrunRank> ranks = torchrun_ranks();
  for (const TorchrunRank& each : ranks) {
    if (each.pid) {
      dumps.emplace_back(fmt::format("rank {}", each.rank), *each.pid);
    } else {
      fmt::print("rank {} {}\n\n", each.rank, kNoProcess);
    }
  }
  for (const TorchrunRank& each : ranks) {
    for (const pid_t worker : each.loader_workers)
      dumps.emplace_back(fmt::format("DataLoader worker of rank {}", each.rank), worker);
  }
  for (const PySpy& dump : dumps) dump.print();
}

void dump_flight_recorders(const Strings& /*arguments*/) {
  for (const TorchrunRank& each : torchrun_ranks())
    fmt::print("rank {} {}\n", each.rank, dump_flight_recorder(each));
}

void show_allocators(const Strings& /*arguments*/) {
  for (const TorchrunRank& each : torchrun_ranks()) {
    const std::optional<std::string> silence = why_silent(each);
    const std::string summary = silence ? "" : ask_rank(each.rank, "memory\n");
    if (summary.empty()) {
      fmt::print("rank {} {}\n", each.rank, silence.value_or(kNoAnswer));
    } else {
      fmt::print("rank {}: torch.cuda.memory_summary()\n{}\n", each.rank, trim(summary));
    }
  }
}

void pack_files(const Strings& files) {
  for (const std::string& file : files) {
    const std::string bytes = fs::is_regular_file(file) ? read_file(file) : "";
    write_all(STDOUT_FILENO, fmt::format("{}\n", bytes.size()) + bytes, "the files");
  }
}

}  // namespace rankdrill
