#include "runner/node/agent/keeper.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/provisional.h"
#include "runner/node/agent/call.h"
#include "runner/node/agent/signals.h"
#include "runner/node/agent/tunnel.h"
#include "runner/node/network.h"
#include "runner/node/processes.h"

namespace rankdrill::agent {
namespace {

// The tunnel starts after this line. A site's prolog may print before it.
constexpr std::string_view kGreeting = "rankdrill node " RANKDRILL_VERSION "\n";

fs::path make_node_folder() {
  std::error_code unusable;
  const fs::path temp = fs::temp_directory_path(unusable);
  // The path goes into LD_PRELOAD and into lines of shell.
  const bool is_plain =
      !unusable && temp.is_absolute() &&
      temp.string().find_first_of(" \t\n:;'\"$`\\&|<>()*?[{#") == std::string::npos;
  std::string name = (is_plain ? temp : "/tmp") / "rankdrill-XXXXXX";
  checked(mkdtemp(name.data()) != nullptr ? 0 : -1, "cannot create " + name);
  return name;
}

class NodeFolder {
 public:
  NodeFolder() : folder_(make_node_folder()) {
    const std::string name = root();
    fs::create_directory(root() / "run");
    write_file(name + kAncestorFile, std::to_string(getpid()));
    fs::create_symlink(own_program().parent_path() / "libnode-sockets.so", name + kSocketLibrary);
    create_file(name + node_path::kSharedMemory);
  }

  // As the subreaper, this process has a child for as long as it has any descendant.
  ~NodeFolder() try {
    do {
      for (const ProcessInfo& each : descendants_of(getpid())) kill(each.pid, SIGKILL);
    } while (wait(nullptr) > 0);
    for (const std::string& file :
         split_lines(read_file(root().string() + node_path::kSharedMemory)))
      unlink(file.c_str());
  } catch (const std::exception&) {
    return;  // A learner has removed the list.
  }
  NodeFolder(const NodeFolder&) = delete;
  NodeFolder& operator=(const NodeFolder&) = delete;

  const fs::path& root() const { return folder_.path(); }

 private:
  Provisional folder_;
};

Descriptor start_callee(const fs::path& root) {
  auto ends = make_socket_pair();
  if (checked(fork(), "fork") != 0) return std::move(ends.first);
  try {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int own = ends.second.get();
    const int null = checked(open("/dev/null", O_RDWR), "/dev/null");
    for (int fd = 0; fd <= 2; ++fd) dup2(null, fd);
    for (const auto& entry : std::vector(fs::directory_iterator("/proc/self/fd"), {})) {
      if (const int fd = std::stoi(entry.path().filename()); fd > 2 && fd != own) close(fd);
    }
    answer_call(ends.second, root);
  } catch (const std::exception&) {
    _exit(EXIT_FAILURE);  // The stand-in sees the connection close.
  }
  _exit(EXIT_SUCCESS);
}

// False if the command or the launcher ends first.
bool await_greeting(int from) {
  std::array<pollfd, 2> fds = {{{from, POLLIN}, {STDIN_FILENO, POLLIN}}};
  for (std::string seen; !seen.ends_with(kGreeting);) {
    char next = 0;
    if (poll(fds.data(), fds.size(), -1) < 0 || fds[1].revents != 0 || read(from, &next, 1) != 1)
      return false;
    seen += next;
  }
  return true;
}

// The socket's name is in no folder, so anyone on the machine can call it.
bool is_from_this_user(const Descriptor& caller) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(caller.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == geteuid();
}

void carry_calls(int listener, Tunnel& tunnel) {
  int patience_ms = -1;
  while (true) {
    const int ready = tunnel.carry_until({STDIN_FILENO, listener}, patience_ms);
    if (ready == listener) {
      Descriptor caller(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
      if (is_from_this_user(caller)) tunnel.open(std::move(caller));
    } else if (ready != STDIN_FILENO || read(STDIN_FILENO, &patience_ms, sizeof patience_ms) <= 0) {
      return;
    }
  }
}

}  // namespace

void keep_node() {
  const Descriptor signals =
      signal_descriptor({SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2});
  checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "prctl");
  const NodeFolder folder;
  fs::current_path(folder.root());
  write_all(STDOUT_FILENO, kGreeting, "to the launcher");
  Tunnel tunnel(STDIN_FILENO, STDOUT_FILENO, [&] { return start_callee(folder.root()); });
  while (tunnel.carry_until({signals.get()}) == signals.get() && next_signal(signals) == SIGCHLD) {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

void front_node(const Strings& command) {
  constexpr int kListener = 3;
  checked(fcntl(kListener, F_SETFD, FD_CLOEXEC), "the listening socket");
  Pipe to_node = make_pipe();
  Pipe from_node = make_pipe();
  // The child outlives a launcher that is killed, for as long as it takes to clear the node.
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    dup2(to_node.read.get(), STDIN_FILENO);
    dup2(from_node.write.get(), STDOUT_FILENO);
    std::vector<char*> arguments;
    for (const std::string& each : command) arguments.push_back(const_cast<char*>(each.c_str()));
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    checked(-1, "cannot run " + command[0]);
  }
  to_node.read.close();
  from_node.write.close();
  if (await_greeting(from_node.read.get())) {
    Tunnel tunnel(from_node.read.get(), to_node.write.get());
    carry_calls(kListener, tunnel);
  } else {
    kill(child, SIGTERM);  // An srun that still waits for its node.
  }
  close(kListener);
  shutdown(STDIN_FILENO, SHUT_RDWR);
  to_node.write.close();
  while (!read_some(from_node.read.get()).empty()) {
  }
  waitpid(child, nullptr, 0);
}

}  // namespace rankdrill::agent
