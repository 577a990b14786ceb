"""A request to run a Python script, and what must be equal for a forked process to stand in."""

import json
import os
import re
import resource
import signal
import socket
import sys
import sysconfig
from dataclasses import asdict, dataclass, field

SERVER_VARIABLE = "FORK_SERVER_FD"
FORWARDED_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)

# With their CLONE_NEW flags. The first gives the right to enter the others.
NAMESPACES = {
    "user": 0x10000000,
    "net": 0x40000000,
    "uts": 0x04000000,
    "ipc": 0x08000000,
    "pid": 0x20000000,
    "mnt": 0x00020000,
}
MOST_BYTES, MOST_DESCRIPTORS = 1 << 18, 253
LIMITS = sorted({number for name, number in vars(resource).items() if name.startswith("RLIMIT_")})

# What the loader, Python or PyTorch may read as PyTorch is imported. Process groups read theirs
# when they are made, and the debug level is read again after the fork.
READ_AT_IMPORT = re.compile(
    r"LD_|PYTHON|PYTORCH_|TORCH(?!_NCCL_|_FR_|ELASTIC_|_DISTRIBUTED_DEBUG$)|TRITON_|OMP_|MKL_|"
    r"MALLOC_|GLOG_|LOGLEVEL$"
)


def identity(path: str) -> object:
    """The same for a file wherever a node has it mounted."""
    return list(os.stat(path)[1:3]) if os.path.exists(path) else path


def import_state() -> dict[str, object]:
    """All that decides what `import torch` does in this process."""
    state: dict[str, object] = {
        name: [identity(path) for path in value.split(":")] if name.startswith("LD_") else value
        for name, value in os.environ.items()
        if READ_AT_IMPORT.match(name)
    }
    nccl = f"{sysconfig.get_path('purelib')}/nvidia/nccl/lib/libnccl.so.2"
    return state | {"python": sys.executable, "nccl": identity(nccl)}


def open_descriptors() -> list[int]:
    """One of them is the listing's own, which is closed by now."""
    return [int(name) for name in os.listdir("/proc/self/fd")]


def own_umask() -> int:
    os.umask(mask := os.umask(0o077))
    return mask


@dataclass
class Launch:
    argv: list[str]  # As the interpreter would get them: itself, perhaps -u, a script and the rest.
    environment: dict[str, str]
    descriptors: dict[int, int]  # By the number that the script will see.
    folder: str = field(default_factory=os.getcwd)
    limits: list[tuple[int, int]] = field(
        default_factory=lambda: [resource.getrlimit(each) for each in LIMITS]
    )
    umask: int = field(default_factory=own_umask)
    cores: list[int] = field(default_factory=lambda: list(os.sched_getaffinity(0)))
    niceness: int = field(default_factory=lambda: os.nice(0))
    import_state: dict[str, object] = field(default_factory=dict)
    # Further descriptors, for whoever forks: the socket for its answers, then any namespaces.
    extra: list[int] = field(default_factory=list)

    def send(self, channel: socket.socket) -> None:
        passed = [*self.descriptors.values(), *self.extra]
        socket.send_fds(channel, [json.dumps(asdict(self)).encode()], passed)

    @staticmethod
    def receive(channel: socket.socket) -> tuple[bytes, list[int]]:
        """The message is empty once every sender has gone."""
        return socket.recv_fds(channel, MOST_BYTES, MOST_DESCRIPTORS)[:2]

    @staticmethod
    def decode(message: bytes, passed: list[int]) -> "Launch":
        launch = Launch(**json.loads(message))
        launch.descriptors = dict(zip(map(int, launch.descriptors), passed, strict=False))
        launch.extra = passed[len(launch.descriptors) :]
        return launch


def socket_pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
