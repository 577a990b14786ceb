"""Imports PyTorch, and then forks for each request on standard input, until that is closed."""

import contextlib
import ctypes
import gc
import importlib
import os
import select
import signal
import socket
import sys

from .launch import Launch, import_state
from .process import die_with_parent, enter_namespaces, show_as_helper

# An optimizer imports torch._dynamo when it is made, which takes as long as torch itself.
MODULES = (
    "torch.distributed.run",
    "torch._dynamo",
    "torch.distributed.algorithms.ddp_comm_hooks.default_hooks",
    "torch.distributed.fsdp",
    "torch.distributed.tensor.parallel",
    "multiprocessing.popen_fork",
    "multiprocessing.resource_sharer",
    "multiprocessing.synchronize",
    "numpy.random",
    "statistics",
)


def import_pytorch() -> None:
    """Nothing here may start CUDA or a thread, since neither survives a fork."""
    gc.disable()
    for name in (*MODULES, *os.environ.get("FORK_SERVER_IMPORTS", "").split()):
        with contextlib.suppress(ModuleNotFoundError):
            importlib.import_module(name)
    if fit_to_virtual_gpu := getattr(ctypes.CDLL(None), "virtual_gpu_adopt_libraries", None):
        fit_to_virtual_gpu()
    # The collector writes to every object that it visits, which would copy the shared pages.
    gc.freeze()
    gc.enable()


def report_exit(child: int, answers: socket.socket) -> None:
    """Ends the child if whoever asked for it goes first."""
    waiting = select.poll()
    for each in (os.pidfd_open(child), answers.fileno()):
        waiting.register(each, select.POLLIN)
    if answers.fileno() in dict(waiting.poll()):
        os.kill(child, signal.SIGKILL)
    answers.send(b"status %d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def fork_for(
    message: bytes, passed: list[int], own_state: dict[str, object], enters_node: bool
) -> Launch:
    """Returns in a new process. This one stays to wait, since only a child enters a PID namespace.

    A request is refused by ending without an answer, whatever is wrong with it.
    """
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        launch = Launch.decode(message, passed)
        if launch.import_state != own_state:
            os._exit(0)
        answers, namespaces = socket.socket(fileno=launch.extra[0]), launch.extra[1:]
        if enters_node:
            enter_namespaces(namespaces)
        if (child := os.fork()) == 0:
            die_with_parent()
            answers.send(b"pid %d" % os.getpid())
            answers.detach()
            return launch
        for each in {0, *launch.descriptors.values(), *namespaces}:
            os.close(each)
        report_exit(child, answers)
    except BaseException:
        os._exit(1)
    os._exit(0)


def has_senders(requests: socket.socket) -> bool:
    waiting = select.poll()
    waiting.register(requests, select.POLLRDHUP)
    return not waiting.poll(0)


def serve(enters_nodes: bool) -> Launch:
    """Returns in each process that is to run a script. The machine's runs none outside a node."""
    show_as_helper()
    own_state = import_state()
    import_pytorch()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=sys.stdin.fileno())
    while True:
        message, passed = Launch.receive(requests)
        if not message and not has_senders(requests):
            os._exit(0)
        with contextlib.suppress(BlockingIOError):  # Too many processes.
            # A node's own server has only one request to serve.
            if not enters_nodes or os.fork() == 0:
                requests.detach()
                return fork_for(message, passed, own_state, enters_nodes)
        for each in passed:
            os.close(each)
