#include "runner/node/slurm/task_proxy.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "runner/node/daemon.h"
#include "runner/node/slurm/offer.h"
#include "runner/node/slurm/task_socket.h"

namespace rankdrill::job_monitor {
namespace {

// Those beside the standard streams. Call it before this process opens any.
Offer inherited_descriptors() {
  Offer offer;
  for (int number = STDERR_FILENO + 1; number < kDescriptorNumbers; ++number) {
    if (number != kProxyListener && fcntl(number, F_GETFD) >= 0)
      offer.descriptors[number] = Descriptor(number);
  }
  return offer;
}

Descriptor accept_task(const Descriptor& listener) {
  return Descriptor(checked(accept(listener.get(), nullptr, nullptr), "accept"));
}

// They stay blocked from here on.
Descriptor signals_to_pass_on() {
  sigset_t signals{};
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(checked(signalfd(-1, &signals, 0), "signalfd"));
}

}  // namespace

void run_proxy(Strings arguments) {
  Offer offer = inherited_descriptors();
  offer.descriptors[STDOUT_FILENO] = Descriptor(STDOUT_FILENO);
  offer.arguments = std::move(arguments);
  for (char* const* each = environ; *each != nullptr; ++each) offer.variables.emplace_back(*each);
  const Descriptor task = accept_task(Descriptor(kProxyListener));
  const Descriptor signals = signals_to_pass_on();
  send_offer(task.get(), std::exchange(offer, {}));

  std::array<pollfd, 2> events = {{{signals.get(), POLLIN}, {task.get(), POLLIN}}};
  const auto& [has_signal, has_ended] = events;
  while (has_ended.revents == 0) {
    checked(TEMP_FAILURE_RETRY(poll(events.data(), events.size(), -1)), "poll");
    if (signalfd_siginfo signal{};
        has_signal.revents != 0 && read(signals.get(), &signal, sizeof signal) > 0)
      send_number(task.get(), static_cast<int>(signal.ssi_signo));
  }
  // Only SIGKILL keeps a task from reporting, and a signal's number is also its wait status.
  end_as(receive_number(task.get()).value_or(SIGKILL));
}

void share_descriptors() {
  const Offer offer = inherited_descriptors();
  const Descriptor listener = listen_for_task(kAnyTask);
  in_a_daemon([] {}, [&] { send_offer(accept_task(listener).get(), offer); });
}

}  // namespace rankdrill::job_monitor
