#include "runner/node/slurm/task.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "runner/node/slurm/offer.h"
#include "runner/node/slurm/task_socket.h"

namespace rankdrill::job_monitor {
namespace {

// Not open if nothing listens there.
Descriptor connect_as(const std::string& task) {
  Descriptor socket = make_task_socket();
  const sockaddr_un address = task_address(task);
  if (connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) < 0)
    socket.close();
  return socket;
}

// What Slurm and the job's script have set comes before the offered variables.
[[noreturn]] void become(Strings command, const Offer& offer) {
  for (const auto& [number, descriptor] : offer.descriptors)
    checked(dup2(descriptor.get(), number), "dup2");
  for (const std::string& variable : offer.variables) {
    const std::size_t equals = variable.find('=');
    setenv(variable.substr(0, equals).c_str(), variable.substr(equals + 1).c_str(), 0);
  }
  command.insert(command.end(), offer.arguments.begin(), offer.arguments.end());
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot run " + command.front());
}

// To Slurm and to the launcher. Returns whether there was any.
bool copy_output(const Descriptor& output, const Descriptor& launcher) {
  const std::string bytes = read_some(output.get());
  for (const int reader : {STDOUT_FILENO, launcher.get()}) {
    try {
      write_all(reader, bytes, "the output");
    } catch (const std::system_error&) {
      continue;  // One reader has gone, and the other still wants it.
    }
  }
  return !bytes.empty();
}

// Returns the command's wait status.
int watch(pid_t command, const Descriptor& output, const Descriptor& proxy,
          const Descriptor& launcher) {
  const Descriptor handle(
      static_cast<int>(checked(syscall(SYS_pidfd_open, command, 0), "pidfd_open")));
  std::array<pollfd, 3> events = {
      {{output.get(), POLLIN}, {proxy.get(), POLLIN}, {handle.get(), POLLIN}}};
  auto& [has_output, has_signal, has_ended] = events;
  while (has_ended.revents == 0) {
    checked(TEMP_FAILURE_RETRY(poll(events.data(), events.size(), -1)), "poll");
    if (has_output.revents != 0 && !copy_output(output, launcher)) has_output.fd = -1;
    if (has_signal.revents == 0) continue;
    const int signal = receive_number(proxy.get()).value_or(SIGKILL);
    kill(command, signal);
    if (signal == SIGKILL) has_signal.fd = -1;
  }
  // A process that it has left behind may still hold the pipe.
  fcntl(output.get(), F_SETFL, O_NONBLOCK);
  while (copy_output(output, launcher)) {
  }
  int status = 0;
  waitpid(command, &status, 0);
  return status;
}

[[noreturn]] void run_for_proxy(Strings command, const Descriptor& proxy) {
  Offer offer = receive_offer(proxy.get());
  const Descriptor launcher = std::move(offer.descriptors[STDOUT_FILENO]);
  offer.descriptors.erase(STDOUT_FILENO);
  Pipe output = make_pipe();
  // Slurm signals every process of a task. This one stays, to report what that does to the command.
  sigset_t all{};
  sigset_t usual{};
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &usual);
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &usual, nullptr);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(output.write.get(), stream);
    become(std::move(command), offer);
  }
  output.write.close();
  offer.descriptors.clear();
  const int status = watch(child, output.read, proxy, launcher);
  send_number(proxy.get(), status);
  end_as(status);
}

}  // namespace

void run_task(Strings command) {
  const char* task = std::getenv("SLURM_LOCALID");
  if (const Descriptor proxy = connect_as(task != nullptr ? task : ""); proxy.get() >= 0)
    run_for_proxy(std::move(command), proxy);
  const Descriptor sharer = connect_as(kAnyTask);
  const Offer offer = sharer.get() >= 0 ? receive_offer(sharer.get()) : Offer{};
  become(std::move(command), offer);
}

}  // namespace rankdrill::job_monitor
