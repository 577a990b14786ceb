"""Tells the launcher what a training script cannot. torchrun_monitor.h describes the messages."""

import contextlib
import ctypes
import os
import signal
import socket
import threading
import time
from pathlib import Path

from .launch import FORWARDED_SIGNALS, open_descriptors
from .monitor import GO_FIRST, event, monitor_descriptor, tell_monitor

LONGEST_WAIT_TO_LISTEN_SECONDS = 5

# It is loaded before any fork, while its path still leads to it.
native = ctypes.CDLL(str(Path(__file__).parent.parent / "libhold-process.so"))


def hold_on_abort() -> None:
    """PyTorch's watchdog ends a worker with abort(), and no Python code runs after that."""
    if monitor := monitor_descriptor():
        native.hold_on_abort(monitor, event("aborted", is_worker=True))


def hold_as_failed(is_worker: bool) -> None:
    if monitor := monitor_descriptor():
        # torchrun's handlers would raise an exception here, outside its own code.
        for number in FORWARDED_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        native.hold_until_examined(monitor, event("failed", is_worker))


def find_listener() -> socket.socket | None:
    """A copy of a socket on which this process listens."""
    for number in open_descriptors():
        with contextlib.suppress(OSError):
            if os.readlink(f"/proc/self/fd/{number}").startswith("socket:"):
                copy = socket.fromfd(number, socket.AF_INET6, socket.SOCK_STREAM)
                if copy.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                    return copy
                copy.close()
    return None


class Rendezvous:
    """Waits for this torchrun's turn to meet the others, so that no import uses up a timeout.

    The first node's store listens before the others call, since a refused call is not repeated for
    half a second. A store that times out closes its socket, so a copy is kept for the evidence.
    """

    def __init__(self) -> None:
        self.listener: socket.socket | None = None
        self.is_over = threading.Event()
        self.watcher = threading.Thread(target=self.report_listening, daemon=True)
        if tell_monitor("loaded", waits=True) == GO_FIRST:
            self.watcher.start()

    def report_listening(self) -> None:
        deadline = time.monotonic() + LONGEST_WAIT_TO_LISTEN_SECONDS
        while not self.listener and time.monotonic() < deadline and not self.is_over.wait(0.005):
            self.listener = find_listener()
        tell_monitor("listening")

    def stop_watching(self) -> None:
        self.is_over.set()
        if self.watcher.is_alive():
            self.watcher.join()

    def succeed(self) -> None:
        """Returns when the workers may start."""
        if not self.is_over.is_set():
            self.stop_watching()
            if self.listener:
                self.listener.close()
            tell_monitor("met", waits=True)
