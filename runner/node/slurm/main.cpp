// job-monitor, which joins the tasks that Slurm starts to the launcher. See task_socket.h.
#include <cstdio>
#include <exception>

#include "base/errors.h"
#include "base/text.h"
#include "runner/node/slurm/task.h"
#include "runner/node/slurm/task_proxy.h"
#include "runner/node/slurm/task_socket.h"

int main(int argc, char** argv) {
  using namespace rankdrill;
  try {
    const Strings arguments(argv + 1, argv + argc);
    if (arguments.empty()) throw BadInput("usage: srun job-monitor COMMAND...");
    if (arguments[0] == kProxyFlag) job_monitor::run_proxy({argv + 2, argv + argc});
    if (arguments[0] != kShareDescriptorsFlag) job_monitor::run_task(arguments);
    job_monitor::share_descriptors();
    return kExitDone;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "job-monitor: %s\n", error.what());
    return kExitCheckFailed;
  }
}
