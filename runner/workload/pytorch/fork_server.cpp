#include "runner/workload/pytorch/fork_server.h"

#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <map>

#include "runner/files/folders.h"
#include "runner/process/holder_process.h"

namespace rankdrill {
namespace {

constexpr const char* kSharedServerVariable = "RANKDRILL_FORK_SERVER";

// It inherits none of the user's variables, since its memory goes into every node.
HolderProcess start_fork_server(const PyTorch& pytorch, const Hardware& hardware) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  fs::create_directories(data_home() / "cache");
  Environment environment = {
      {"PATH", "/usr/bin:/bin"}, {"TMPDIR", data_home() / "cache"}, {"LANG", "C.UTF-8"}};
  hardware.add_import_variables(environment);
  add_pytorch_import_variables(environment);
  return {std::move(ours),
          spawn({{pytorch.python, libexec_folder() / "fork_server/main.py", "--serve"},
                 environment,
                 {{0, theirs.get()}}})};
}

}  // namespace

int fork_server_socket(const PyTorch& pytorch, const Hardware& hardware) {
  if (std::getenv(kSharedServerVariable) != nullptr) return kForkServerDescriptor;
  static std::map<std::pair<fs::path, std::string>, HolderProcess> servers;
  const std::pair key{pytorch.python, hardware.name()};
  if (!servers.contains(key)) servers.emplace(key, start_fork_server(pytorch, hardware));
  return servers.at(key).socket.get();
}

void share_fork_server(const PyTorch& pytorch, const Hardware& hardware, Command& rankdrill) {
  if (!rankdrill.environment) rankdrill.environment = own_environment();
  (*rankdrill.environment)[kSharedServerVariable] = "1";
  rankdrill.descriptors[kForkServerDescriptor] = fork_server_socket(pytorch, hardware);
}

void add_pytorch_import_variables(Environment& environment) {
  environment["OMP_NUM_THREADS"] = "1";
}

}  // namespace rankdrill
