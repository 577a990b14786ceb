// The messages between a task and its proxy. task_socket.h gives their order.
#pragma once

#include <map>
#include <optional>

#include "base/files.h"
#include "base/text.h"

namespace rankdrill::job_monitor {

// An offered descriptor's number is below this.
inline constexpr int kDescriptorNumbers = 16;

struct Offer {
  std::map<int, Descriptor> descriptors;  // By the number that the command is to see.
  Strings variables;                      // As NAME=VALUE.
  Strings arguments;                      // To follow the command's own.
};

void send_offer(int socket, const Offer& offer);
// The descriptors that it gives are all numbered above those that they are to become.
Offer receive_offer(int socket);

// A signal, or a wait status. Nothing is received once the other end has gone.
void send_number(int socket, int number);
std::optional<int> receive_number(int socket);

// Ends this process as one with this wait status ended.
[[noreturn]] void end_as(int status);

}  // namespace rankdrill::job_monitor
