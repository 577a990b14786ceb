#include "runner/room/jobs/worker_process.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "runner/room/rules/refusal.h"

namespace rankdrill::room {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kCallsAtOnce = 3, kMostCalls = 256;

// It is the same build as the server, even if the file has since been replaced.
constexpr const char* kThisProgram = "/proc/self/exe";

Descriptor file_holding(const std::string& bytes) {
  Descriptor file(checked(memfd_create("job-request", MFD_CLOEXEC), "memfd_create"));
  write_all(file.get(), bytes, "a job request");
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

// A learner's settings can make a job long, and others are waiting.
std::chrono::seconds time_allowed(const JobRequest& request) {
  const Platform& platform = request.platform;
  return (request.run.settings.empty() ? 120s : 45s) *
             platform.slowness({request.nodes, request.gpus_per_node}) +
         platform.cluster->longest_wait();
}

}  // namespace

WorkerProcess::WorkerProcess(asio::io_context& io, const JobRequest& request, Events events)
    : events_(std::move(events)), folder_(request.folder), log_(folder_), deadline_(io) {
  const Descriptor request_file = file_holding(to_text(request));
  auto sockets = make_socket_pair();
  input_ = std::move(sockets.first);
  child_.emplace(
      io,
      [&](int output) {
        Command worker{.arguments = {kThisProgram, kWorkerFlag},
                       .descriptors = {{STDIN_FILENO, sockets.second.get()},
                                       {STDOUT_FILENO, output},
                                       {STDERR_FILENO, STDERR_FILENO},
                                       {kRequestDescriptor, request_file.get()}}};
        request.platform.share_with(worker);
        return spawn(worker);
      },
      [this](std::string_view bytes) {
        for (const std::string& line : take_lines(unread_ += bytes))
          on_message(Json::parse(line, nullptr, false));
      },
      [this](ExitStatus status) { on_exit(status); });
  deadline_.expires_after(time_allowed(request));
  deadline_.async_wait([this, limit = time_allowed(request)](AsioError error) {
    if (error || is_live_) return;
    // With a result already given this does nothing, and the worker is stuck in cleaning up.
    report({.detail = fmt::format("it was stopped after {} s", limit.count())});
    stop();
  });
}

void WorkerProcess::on_message(const Json& message) {
  if (message.contains("ranks") && is_running()) {
    ranks_ = message["ranks"];
    log_.refresh();
    events_.on_progress();
  } else if (message.contains("result")) {
    report(message["result"].get<JobResult>());
  } else if (message.contains("call")) {
    const auto call = std::ranges::find(calls_, message["call"].get<int>(), &PendingCall::number);
    if (call == calls_.end()) return;
    const std::vector<OnOutput> askers = std::move(call->askers);
    calls_.erase(call);
    for (const OnOutput& each : askers) each(message["output"]);
    send_calls();
  }
}

void WorkerProcess::report(const JobResult& result) {
  if (std::exchange(has_result_, true) || is_stopping_) return;
  is_live_ = result.live;
  last_used_ = Clock::now();
  log_.clear();
  events_.on_result(result);
}

void WorkerProcess::on_exit(ExitStatus status) {
  deadline_.cancel();
  is_live_ = false;
  report({.detail = "its worker ended with " + status.text()});
  for (const PendingCall& call : std::exchange(calls_, {})) {
    for (const OnOutput& each : call.askers) each("(the nodes went down before this had run)\n");
  }
  events_.on_exit();
}

void WorkerProcess::call(const ToolCall& command, OnOutput on_output) {
  last_used_ = Clock::now();
  auto same = std::ranges::find_if(calls_, [&](const PendingCall& each) {
    return !each.sent && each.command.text() == command.text();
  });
  if (same == calls_.end()) {
    if (calls_.size() == kMostCalls)
      throw Refusal(Refusal::kBusy, "the nodes are busy; try again in a moment");
    same = calls_.insert(same, {next_call_++, command});
  }
  same->askers.push_back(std::move(on_output));
  send_calls();
}

// So few are under way that the socket cannot fill. A worker that has died is noticed by its exit.
void WorkerProcess::send_calls() {
  for (std::size_t i = 0; i < std::min(calls_.size(), kCallsAtOnce); ++i) {
    if (std::exchange(calls_[i].sent, true)) continue;
    const std::string line =
        to_text({{"call", calls_[i].number}, {"command", calls_[i].command}}) + "\n";
    send(input_.get(), line.data(), line.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  }
}

void WorkerProcess::stop() {
  is_live_ = false;
  if (std::exchange(is_stopping_, true) || !child_->running()) return;
  child_->signal(SIGTERM);
  deadline_.expires_after(10s);
  deadline_.async_wait([this](AsioError error) {
    if (!error) child_->signal(SIGKILL);
  });
}

}  // namespace rankdrill::room
