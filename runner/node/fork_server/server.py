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

from .launch import NAMESPACES, Launch, import_state
from .process import die_with_parent, enter_namespaces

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
    for name in MODULES:
        with contextlib.suppress(ModuleNotFoundError):
            importlib.import_module(name)
    if fit_to_virtual_gpu := getattr(ctypes.CDLL(None), "virtual_gpu_adopt_libraries", None):
        fit_to_virtual_gpu()
    # The collector writes to every object that it visits, which would copy the shared pages.
    gc.freeze()
    gc.enable()


def report_exit(child: int, answers: socket.socket) -> None:
    """Ends the child if whoever asked for it goes first."""
    if answers in select.select([os.pidfd_open(child), answers], [], [])[0]:
        os.kill(child, signal.SIGKILL)
    answers.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def fork_into_node(launch: Launch, enters_node: bool) -> None:
    """Returns in a new process. Only a child can enter a PID namespace, so this one stays to wait."""
    child = -1
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        answers, namespaces = socket.socket(fileno=launch.extra[0]), launch.extra[1:]
        if enters_node:
            # The machine's server runs nothing outside a node.
            enter_namespaces([namespaces[number] for number in range(len(NAMESPACES))])
        if (child := os.fork()) == 0:
            die_with_parent()
            answers.send(b"%d" % os.getpid())
            answers.detach()
            return
        for each in {0, *launch.descriptors.values(), *namespaces}:
            os.close(each)
        report_exit(child, answers)
    finally:
        if child != 0:
            os._exit(0)


def serve(enters_nodes: bool) -> Launch:
    """Returns in each process that is to run a script."""
    own_state = import_state()
    import_pytorch()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=sys.stdin.fileno())
    while launch := Launch.receive(requests):
        # A node's own server has only one request to serve.
        if launch.import_state == own_state and (not enters_nodes or os.fork() == 0):
            requests.detach()
            fork_into_node(launch, enters_nodes)
            return launch
        for each in (*launch.descriptors.values(), *launch.extra):
            os.close(each)
    os._exit(0)
