// Process 1 of a sandbox node. It holds the node's namespaces until its standard input closes,
// which happens however the launcher ends. The kernel then kills everything else in the node.
#include <unistd.h>

#include <csignal>

int main() {
  std::signal(SIGCHLD, SIG_IGN);  // Reaps orphans.
  char byte = 0;
  while (read(STDIN_FILENO, &byte, 1) > 0) {
  }
}
