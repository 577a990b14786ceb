#include "runner/node/agent/command_proxy.h"

#include "base/streams.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <system_error>

#include "runner/node/agent/address.h"
#include "runner/node/agent/frames.h"
#include "runner/node/agent/signals.h"
#include "sim/control.h"

namespace rankdrill::agent {
namespace {

// Ends this process so that its parent's waitpid gives `status`.
[[noreturn]] void exit_with_status(int status) {
  if (WIFSIGNALED(status)) {
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(WTERMSIG(status), SIG_DFL);
    unblock_signals();
    std::raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

// A failure is not an error here. If the runner has gone, its last frames are still to be read. If
// the launcher has stopped reading, the command's status still has to reach it.
void write_if_open(int fd, std::string_view bytes) try {
  write_all(fd, bytes, "");
} catch (const std::system_error&) {
  return;
}

Descriptor connect_to_link(const std::string& name) {
  Descriptor link(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
  const sockaddr_un address = abstract_address(name);
  checked(connect(link.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
          "connect");
  return link;
}

// Its writes block, so a slow reader holds the command back as it would a local one.
class CommandProxy {
 public:
  explicit CommandProxy(Descriptor link) : link_(std::move(link)) {}

  void run(const Strings& arguments) {
    const StreamReader signals =
        watch_signals(io_, {SIGTERM, SIGINT, SIGHUP, SIGWINCH}, [this](int number) {
          if (number == SIGWINCH) return send_window_size();
          send({AgentFrame::kSignal, static_cast<std::uint32_t>(number)});
        });
    // Every descriptor that this process opens has FD_CLOEXEC, so one without it was inherited.
    const bool has_control = fcntl(kControlDescriptor, F_GETFD) == 0;
    start_command(arguments, has_control);
    forward(STDIN_FILENO, input_);
    if (has_control) forward(kControlDescriptor, control_);
    const StreamReader replies(io_, StreamReader::Borrowed{link_.get()},
                               frame_decoder([](const AgentFrame& frame) {
                                 const auto channel = static_cast<int>(frame.channel);
                                 if (frame.type == AgentFrame::kExit) exit_with_status(channel);
                                 write_if_open(channel, frame.bytes);
                               }),
                               [this] { io_.stop(); });
    io_.run();
  }

 private:
  void send(const AgentFrame& frame) const { write_if_open(link_.get(), frame.encoded()); }

  void send_window_size() const {
    winsize size{};
    ioctl(STDIN_FILENO, TIOCGWINSZ, &size);
    send({AgentFrame::kWindowSize, 0, {reinterpret_cast<char*>(&size), sizeof size}});
  }

  void start_command(const Strings& arguments, bool has_control) const {
    AgentFrame variables{AgentFrame::kOpen, kVariables};
    for (char* const* each = environ; *each != nullptr; ++each)
      variables.bytes += *each + std::string(1, '\0');
    send(variables);
    if (has_control) send({AgentFrame::kOpen, kHasControlSocket});
    if (termios raw{}; tcgetattr(STDIN_FILENO, &raw) == 0) {
      cfmakeraw(&raw);  // The command's own terminal does the echoing and the line editing.
      tcsetattr(STDIN_FILENO, TCSANOW, &raw);
      send_window_size();
    }
    AgentFrame command{AgentFrame::kOpen, kArguments};
    for (const std::string& each : arguments) command.bytes += each + '\0';
    send(command);
  }

  void forward(int fd, std::optional<StreamReader>& reader) {
    const auto channel = static_cast<std::uint32_t>(fd);
    reader.emplace(
        io_, StreamReader::Borrowed{fd},
        [this, channel](std::string_view bytes) {
          send({AgentFrame::kData, channel, std::string(bytes)});
        },
        [this, channel] {
          send({AgentFrame::kClose, channel});
        });
  }

  Descriptor link_;
  asio::io_context io_;
  std::optional<StreamReader> input_, control_;
};

}  // namespace

// If no status arrives, the node has gone and the command was killed with it.
void run_command_proxy(const std::string& link_socket, const Strings& arguments) try {
  CommandProxy(connect_to_link(link_socket)).run(arguments);
  exit_with_status(SIGKILL);
} catch (const std::system_error&) {
  exit_with_status(SIGKILL);
}

}  // namespace rankdrill::agent
