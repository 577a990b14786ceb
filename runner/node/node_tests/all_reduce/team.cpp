#include "runner/node/node_tests/all_reduce/team.h"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/hex.hpp>
#include <csignal>
#include <cstdio>
#include <future>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "base/clock.h"
#include "base/files.h"

namespace rankdrill::all_reduce {
namespace {

constexpr Milliseconds kConnectLimit{1000}, kConnectPause{25};
// Someone who has started the test on only one node is told so after this long.
constexpr Milliseconds kReminderAfter{3000};
constexpr std::size_t kMostMessageBytes = 2000;

// The store takes one word, which must not be empty.
std::string as_word(const std::string& message) {
  return "x" + boost::algorithm::hex(message.substr(0, kMostMessageBytes));
}

std::string from_word(const std::string& word) { return boost::algorithm::unhex(word.substr(1)); }

// Unlike fmt::print, it does not throw if nobody is reading.
void say(std::FILE* stream, const std::string& line) { std::fputs((line + "\n").c_str(), stream); }

void remind_of(const std::string& absentee) {
  say(stderr,
      fmt::format("{}: still waiting for this test to start on {}", this_host_name(), absentee));
}

// Several threads can notice one failure. Only the first returns from this.
void be_the_one_to_end() {
  static std::mutex ending;
  ending.lock();
}

[[noreturn]] void exit_with(Failure failure) {
  std::fflush(stdout);
  _exit(static_cast<int>(failure));
}

}  // namespace

Team::Team(Placement placement, std::chrono::seconds timeout)
    : placement_(std::move(placement)),
      timeout_(timeout),
      watchdog_([this](const Trouble& trouble) {
        fail(Failure::kTimeout,
             fmt::format("Test timeout ({}s) {}", timeout_.count(), trouble.message));
      }) {}

std::unique_ptr<StoreClient> Team::connect() const {
  return std::make_unique<StoreClient>(placement_.hosts.front(), placement_.port, kConnectLimit);
}

void Team::meet() {
  if (placement_.processes == 1) return;
  // The others are often left in the background, where NCCL's log lines have no reader.
  if (!is_first()) std::signal(SIGPIPE, SIG_IGN);
  try {
    if (is_first()) server_.emplace("0.0.0.0", placement_.port);
  } catch (const std::runtime_error& error) {
    fail(Failure::kOther,
         fmt::format("Test failure: {}. If another test of these nodes is running, "
                     "wait for it, or give each of this one's processes TEST_PORT",
                     error.what()));
  }
  join_the_first();
  if (is_first()) wait_for_the_others();
  broadcast("");
  has_met_ = true;
  listener_ = std::jthread([this] { end_with_the_others(); });
}

void Team::join_the_first() {
  const auto began = Clock::now();
  bool has_reminded = false;
  while (!client_) {
    try {
      client_ = connect();
    } catch (const std::runtime_error& error) {
      const std::string first =
          fmt::format("{} (port {}: {})", placement_.hosts.front(), placement_.port, error.what());
      const auto waited = Clock::now() - began;
      if (waited > timeout_) {
        fail(Failure::kTimeout,
             fmt::format("Test timeout ({}s) the wait for {}", timeout_.count(), first));
      }
      if (waited > kReminderAfter && !std::exchange(has_reminded, true)) remind_of(first);
      std::this_thread::sleep_for(kConnectPause);
    }
  }
  within_timeout("joining the test", [&] {
    client_->set_when_gone(key("failure"), as_word(this_host_name() + ": its process has ended"));
    client_->set(key(fmt::format("joined/{}", placement_.process)), as_word(""));
  });
}

void Team::wait_for_the_others() {
  std::atomic<int> awaited = 1;
  Watchdog reminder([&](const Trouble& /*trouble*/) { remind_of(placement_.name_of(awaited)); });
  const Watchdog::Watch watch(reminder, "meeting", kReminderAfter);
  for (int other = 1; other < placement_.processes; ++other) {
    awaited = other;
    receive(key(fmt::format("joined/{}", other)), other);
  }
}

void Team::end_with_the_others() {
  std::string reason = fmt::format("the test has ended on {}", placement_.hosts.front());
  try {
    reason = "of " + from_word(connect()->get(key("failure")));
  } catch (const std::runtime_error&) {
    if (is_over_) return;
  }
  be_the_one_to_end();
  say(stdout,
      fmt::format(" .. {} pid {}: stopping because {}", this_host_name(), getpid(), reason));
  exit_with(Failure::kOther);
}

std::string Team::next_key() { return key(std::to_string(++messages_)); }

std::string Team::receive(const std::string& name, int from) {
  std::string word;
  within_timeout("the wait for " + placement_.name_of(from), [&] { word = client_->get(name); });
  return from_word(word);
}

Strings Team::gather(const std::string& message) {
  const std::string name = next_key();
  if (!is_first()) {
    within_timeout("the report to " + placement_.name_of(0), [&] {
      client_->set(fmt::format("{}/{}", name, placement_.process), as_word(message));
    });
    return {};
  }
  Strings all = {message};
  for (int other = 1; other < placement_.processes; ++other)
    all.push_back(receive(fmt::format("{}/{}", name, other), other));
  return all;
}

std::string Team::broadcast(const std::string& message) {
  if (!is_first()) return receive(next_key(), 0);
  if (client_) client_->set(next_key(), as_word(message));
  return message;
}

void Team::part() {
  if (placement_.processes == 1) return;
  is_over_ = true;
  try {
    gather("");
  } catch (const std::runtime_error&) {
    if (is_first()) throw;  // For any other, the store may close before it has answered.
  }
  server_.reset();
  within_timeout("the end of the test", [&] { listener_.join(); });
}

void Team::fail(Failure failure, const std::string& message) {
  be_the_one_to_end();
  const std::string line = fmt::format("{}: {}", this_host_name(), message);
  say(stdout, line);
  if (has_met_) {
    // A store that is gone, or that never answers, must not keep this process.
    std::packaged_task<void()> tell([&] { connect()->set(key("failure"), as_word(line)); });
    const std::future<void> told = tell.get_future();
    std::thread(std::move(tell)).detach();
    told.wait_for(kConnectLimit);
  }
  exit_with(failure);
}

}  // namespace rankdrill::all_reduce
