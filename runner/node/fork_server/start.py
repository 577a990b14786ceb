"""Has a fork server run a script, passes signals on to it, and ends as it does."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from typing import NoReturn

from .launch import (
    FORWARDED_SIGNALS,
    NAMESPACES,
    SERVER_VARIABLE,
    Launch,
    import_state,
    open_descriptors,
    socket_pair,
)
from .monitor import MONITOR_VARIABLE, monitor_descriptor, tell_monitor
from .process import show_as_helper


def end_as(status: int) -> NoReturn:
    if status < 0:
        with contextlib.suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def inherited_descriptors() -> list[int]:
    inherited = []
    for each in open_descriptors():
        with contextlib.suppress(OSError):
            if os.get_inheritable(each):
                inherited.append(each)
    return inherited


def send_request(server: socket.socket, argv: list[str], answers: socket.socket) -> None:
    with contextlib.ExitStack() as files:
        namespaces = [files.enter_context(open(f"/proc/self/ns/{name}")) for name in NAMESPACES]
        launch = Launch(argv, dict(os.environ), {each: each for each in inherited_descriptors()})
        launch.import_state = import_state()
        launch.extra = [answers.fileno(), *(each.fileno() for each in namespaces)]
        launch.send(server)


def try_server(server: socket.socket, argv: list[str]) -> None:
    """Returns only if that server cannot run the script."""
    answers, their_end = socket_pair()
    with server, their_end:
        send_request(server, argv, their_end)
    with answers:
        kind, _, number = answers.recv(32).partition(b" ")
        if kind == b"pid":
            forward_signals(int(number))
            kind, _, number = (answers.recv(32) or b"status -9").partition(b" ")
    if kind == b"status":
        end_as(int(number))


def forward_signals(pid: int) -> None:
    def forward(number: int, _: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)

    for number in FORWARDED_SIGNALS:
        signal.signal(number, forward)


def server_command(enters_nodes: bool) -> list[str]:
    """A script runs from this program's top level, which is thus the one frame under its own."""
    program = f"""
import sys
sys.path[0], sys.dont_write_bytecode = {sys.path[0]!r}, True
from fork_server.script import Script
from fork_server.server import serve
with Script(serve({enters_nodes})) as script:
    exec(compile(script.source(), script.path, "exec"), vars(script.module))
"""
    return [sys.executable, "-c", program]


def start_own_server() -> socket.socket:
    """For a node that cannot reach the machine's, or on which the import would go differently."""
    ours, theirs = socket_pair()
    with theirs:
        command = server_command(enters_nodes=False)
        subprocess.Popen(command, stdin=theirs.fileno(), stderr=subprocess.DEVNULL)
    return ours


def main(script: list[str]) -> NoReturn:
    argv = [sys.executable, *script]
    show_as_helper()
    # Until there is a script to pass it to, Ctrl-C ends this process without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if number := os.environ.pop(SERVER_VARIABLE, None):
        with contextlib.suppress(OSError):  # The server has died, or its descriptor was closed.
            os.set_inheritable(int(number), False)
            try_server(socket.socket(fileno=int(number)), argv)
    if monitor_descriptor():
        with contextlib.suppress(OSError):
            try_server(start_own_server(), argv)
        # PyTorch cannot be imported here. The script finds that out once the other nodes are ready.
        tell_monitor("loaded", waits=True)
        del os.environ[MONITOR_VARIABLE]  # The stock torchrun does not pass the descriptor on.
    os.execv(sys.executable, argv)
