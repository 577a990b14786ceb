"""Has torchrun start its workers by fork alone.

They are forked before torchrun runs, while its process has one thread and nothing on its stack. So
they are its own children, and it sees them end and signals them as it always does. Until torchrun
starts one, it is a spare.
"""

import contextlib
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .launch import Launch, socket_pair
from .monitor import monitor_descriptor
from .process import become, show_as_helper

POPEN_USER = "torch.distributed.elastic.multiprocessing.subprocess_handler.subprocess_handler"

spares: list[tuple[int, socket.socket]] = []


class ForkedPopen(subprocess.Popen[bytes]):
    """Falls back on a real exec for what a spare cannot run, and when none is left."""

    def __init__(self, args: tuple[str, ...], **options: Any) -> None:  # noqa: ANN401
        self.options = options
        self.inherited = [monitor] if (monitor := monitor_descriptor()) else []
        super().__init__(args, pass_fds=self.inherited, **options)

    def _execute_child(self, args: tuple[str, ...], *rest: object) -> None:
        is_script = args[:2] == (sys.executable, "-u") and os.path.isfile(args[2])
        if not (is_script and spares and self.start_spare(args)):
            super()._execute_child(args, *rest)  # type: ignore[misc]

    def start_spare(self, args: tuple[str, ...]) -> bool:
        descriptors = {each: each for each in (0, 1, 2, *self.inherited)}
        for number, name in ((1, "stdout"), (2, "stderr")):
            if log := self.options.get(name):
                descriptors[number] = log.fileno()
        pid, channel = spares.pop(0)
        with channel, contextlib.suppress(ConnectionError):
            Launch(list(args), self.options["env"], descriptors).send(channel)
            channel.recv(1)  # It closes once the worker has a process group that can be signalled.
            self.pid, self._child_created = pid, True
            return True
        os.waitpid(pid, 0)  # Somebody has killed it.
        return False


def fork_spares() -> str | None:
    """Returns None at once, and again in each worker, with its script, when torchrun starts it."""
    count = os.environ.get("LOCAL_WORLD_SIZE", "")
    for _ in range(int(count) if count.isdecimal() else 0):
        ours, theirs = socket_pair()
        if (pid := os.fork()) == 0:
            for channel in (ours, *(channel for _, channel in spares)):
                channel.close()
            spares.clear()
            show_as_helper()
            message, passed = Launch.receive(theirs)
            if not message:
                os._exit(0)
            theirs.detach()
            return become(Launch.decode(message, passed))
        theirs.close()
        spares.append((pid, ours))
    return None


def start_workers_from_spares(before_each: Callable[[], None]) -> None:
    def popen(args: tuple[str, ...], **options: Any) -> ForkedPopen:  # noqa: ANN401
        before_each()
        return ForkedPopen(args, **options)

    # PyTorch 2.8 calls it as subprocess.Popen, and 2.11 as Popen.
    vars(sys.modules[POPEN_USER]).update(Popen=popen, subprocess=SimpleNamespace(Popen=popen))


def end_spares() -> None:
    while spares:
        pid, channel = spares.pop()
        channel.close()
        with contextlib.suppress(ChildProcessError):
            os.waitpid(pid, 0)
