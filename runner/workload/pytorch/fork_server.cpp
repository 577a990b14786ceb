#include "runner/workload/pytorch/fork_server.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <deque>
#include <map>
#include <tuple>

#include "runner/files/folders.h"
#include "runner/machine/frameworks.h"
#include "runner/process/holder_process.h"
#include "runner/workload/pytorch/framework_job.h"

namespace rankdrill {
namespace {

constexpr const char* kSharedServerVariable = "RANKDRILL_FORK_SERVER";

// It inherits none of the user's variables, since its memory goes into every node.
HolderProcess start_fork_server(const WorkloadSpec& spec, const Hardware& hardware) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  fs::create_directories(data_home() / "cache");
  Environment environment = {
      {"PATH", "/usr/bin:/bin"}, {"TMPDIR", data_home() / "cache"}, {"LANG", "C.UTF-8"}};
  hardware.add_import_variables(environment);
  add_pytorch_import_variables(environment);
  if (!spec.framework.empty()) {
    environment.merge(framework_variables());
    // An import would start CUDA on any GPU that it found, and Arrow's allocator a thread.
    environment["CUDA_VISIBLE_DEVICES"] = "";
    environment["JE_ARROW_MALLOC_CONF"] = "background_thread:false";
    environment["FORK_SERVER_IMPORTS"] =
        fmt::format("{}", fmt::join(framework_named(spec.framework).modules, " "));
  }
  return {std::move(ours),
          spawn({{spec.pytorch.value().python, libexec_folder() / "fork_server/main.py", "--serve"},
                 environment,
                 {{0, theirs.get()}}})};
}

}  // namespace

int fork_server_socket(const WorkloadSpec& spec, const Hardware& hardware) {
  if (std::getenv(kSharedServerVariable) != nullptr) return kForkServerDescriptor;
  // A server that has died is kept, since running jobs still know its descriptor by number.
  static std::map<std::tuple<fs::path, std::string, std::string>, std::deque<HolderProcess>> all;
  auto& servers = all[{spec.pytorch.value().python, spec.framework, hardware.name()}];
  if (servers.empty() || !servers.back().holds())
    servers.push_back(start_fork_server(spec, hardware));
  return servers.back().socket.get();
}

void share_fork_server(const WorkloadSpec& spec, const Hardware& hardware, Command& rankdrill) {
  if (!rankdrill.environment) rankdrill.environment = own_environment();
  (*rankdrill.environment)[kSharedServerVariable] = "1";
  rankdrill.descriptors[kForkServerDescriptor] = fork_server_socket(spec, hardware);
}

void add_pytorch_import_variables(Environment& environment) {
  environment["OMP_NUM_THREADS"] = "1";
}

}  // namespace rankdrill
