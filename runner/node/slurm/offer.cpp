#include "runner/node/slurm/offer.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

namespace rankdrill::job_monitor {
namespace {

// An offer is a list of entries, each of which starts with one of these and ends in a null.
constexpr char kDescriptor = 'd', kVariable = 'v', kArgument = 'a';

// One message, with room for its descriptors.
struct Packet {
  explicit Packet(std::string& text) : bytes{text.data(), text.size()} {}
  Packet(const Packet&) = delete;
  Packet& operator=(const Packet&) = delete;

  iovec bytes;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(kDescriptorNumbers * sizeof(int))> control{};
  msghdr message{.msg_iov = &bytes,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
};

}  // namespace

void send_offer(int socket, const Offer& offer) {
  std::string text;
  std::vector<int> passed;
  for (const auto& [number, descriptor] : offer.descriptors) {
    text += kDescriptor + std::to_string(number) + '\0';
    passed.push_back(descriptor.get());
  }
  for (const std::string& variable : offer.variables) text += kVariable + variable + '\0';
  for (const std::string& argument : offer.arguments) text += kArgument + argument + '\0';

  Packet packet(text);
  const std::size_t size = passed.size() * sizeof(int);
  auto* rights = reinterpret_cast<cmsghdr*>(packet.control.data());
  *rights = {.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(rights), passed.data(), size);
  packet.message.msg_controllen = CMSG_SPACE(size);
  sendmsg(socket, &packet.message, MSG_NOSIGNAL);  // It fails only if the task has gone.
}

Offer receive_offer(int socket) {
  std::string text(std::size_t{1} << 16U, '\0');
  Packet packet(text);
  text.resize(checked(recvmsg(socket, &packet.message, MSG_CMSG_CLOEXEC), "recvmsg"));
  std::array<int, kDescriptorNumbers> passed{};
  std::memcpy(passed.data(), CMSG_DATA(reinterpret_cast<cmsghdr*>(packet.control.data())),
              sizeof passed);

  Offer offer;
  for (const std::string& entry : split_at(text, '\0')) {
    const std::string value = entry.substr(1);
    if (entry[0] == kDescriptor) {
      const Descriptor received(passed.at(offer.descriptors.size()));
      offer.descriptors[std::stoi(value)] =
          Descriptor(checked(fcntl(received.get(), F_DUPFD_CLOEXEC, kDescriptorNumbers), "dup"));
    } else {
      (entry[0] == kVariable ? offer.variables : offer.arguments).push_back(value);
    }
  }
  return offer;
}

void send_number(int socket, int number) { send(socket, &number, sizeof number, MSG_NOSIGNAL); }

std::optional<int> receive_number(int socket) {
  // An end that closes with a message unread causes an error, which comes before its own last one.
  int number = 0;
  ssize_t size = recv(socket, &number, sizeof number, 0);
  if (size < 0) size = recv(socket, &number, sizeof number, 0);
  return size > 0 ? std::optional(number) : std::nullopt;
}

void end_as(int status) {
  if (WIFSIGNALED(status)) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    sigset_t only{};
    sigemptyset(&only);
    sigaddset(&only, WTERMSIG(status));
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

}  // namespace rankdrill::job_monitor
