"""Has torchrun start its workers by fork alone.

They are forked before torchrun runs, while its process has one thread and nothing on its stack. So
they are its own children, and it sees them end and signals them as it always does.
"""

import os
import socket
import subprocess
import sys
from typing import Any

from .launch import MONITOR_VARIABLE, Launch, socket_pair
from .process import become
from .supervision import tell_monitor

spares: list[tuple[int, socket.socket]] = []


class ForkedPopen(subprocess.Popen[bytes]):
    def __init__(self, args: tuple[str, ...], **options: Any) -> None:  # noqa: ANN401
        self.options = options
        super().__init__(args, **options)

    def _execute_child(self, args: tuple[str, ...], *rest: object) -> None:
        if not spares or args[:2] != (sys.executable, "-u") or args[2].startswith("-"):
            self.options["env"].pop(MONITOR_VARIABLE, None)  # Popen closes that descriptor.
            super()._execute_child(args, *rest)  # type: ignore[misc]
            return
        descriptors = {0: 0, 1: 1, 2: 2}
        for number, name in ((1, "stdout"), (2, "stderr")):
            if log := self.options.get(name):
                descriptors[number] = log.fileno()
        if monitor := int(os.environ.get(MONITOR_VARIABLE, 0)):
            descriptors[monitor] = monitor
        self.pid, channel = spares.pop(0)
        self._child_created = True
        with channel:
            Launch(list(args), self.options["env"], descriptors).send(channel)
            channel.recv(1)  # It closes once the worker has a process group that can be signalled.
        tell_monitor("started")


def fork_workers(count: int) -> str | None:
    """Returns None at once, and again in each worker, with its script, when torchrun starts it."""
    for _ in range(count):
        ours, theirs = socket_pair()
        if (pid := os.fork()) == 0:
            for channel in (ours, *(channel for _, channel in spares)):
                channel.close()
            spares.clear()
            if (launch := Launch.receive(theirs)) is None:
                os._exit(0)
            theirs.detach()
            return become(launch)
        theirs.close()
        spares.append((pid, ours))
    handlers = "torch.distributed.elastic.multiprocessing.subprocess_handler.subprocess_handler"
    sys.modules[handlers].Popen = ForkedPopen  # type: ignore[attr-defined]
    return None
