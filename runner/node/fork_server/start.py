"""Has a fork server run a script, passes signals on to it, and ends as it does."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from typing import NoReturn

from .launch import (
    MONITOR_VARIABLE,
    NAMESPACES,
    SERVER_VARIABLE,
    Launch,
    import_state,
    socket_pair,
)


def end_as(status: int) -> NoReturn:
    if status < 0:
        with contextlib.suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def try_server(server: socket.socket, argv: list[str]) -> None:
    """Returns only if that server cannot run the script."""
    inherited = [0, 1, 2]
    if MONITOR_VARIABLE in os.environ:
        inherited.append(int(os.environ[MONITOR_VARIABLE]))
    answers, their_end = socket_pair()
    namespaces = [os.open(f"/proc/self/ns/{name}", os.O_RDONLY) for name in NAMESPACES]
    launch = Launch(argv, dict(os.environ), {each: each for each in inherited})
    launch.import_state, launch.extra = import_state(), [their_end.fileno(), *namespaces]
    with contextlib.suppress(ConnectionError), their_end:
        launch.send(server)
    for each in namespaces:
        os.close(each)
    if not (pid := answers.recv(32)):
        return

    def pass_on(number: int, _: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(pid), number)

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, pass_on)
    end_as(int(answers.recv(32) or -signal.SIGKILL))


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
        subprocess.Popen(server_command(enters_nodes=False), stdin=theirs, stderr=subprocess.DEVNULL)
    return ours


def main(script: list[str]) -> NoReturn:
    argv = [sys.executable, *script]
    if number := os.environ.pop(SERVER_VARIABLE, None):
        with socket.socket(fileno=int(number)) as server:
            try_server(server, argv)
    if MONITOR_VARIABLE in os.environ:
        try_server(start_own_server(), argv)
    # If PyTorch cannot be imported here, the script now finds that out for itself.
    os.execv(sys.executable, argv)
