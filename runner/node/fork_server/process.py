"""Turns a forked process into the one that exec would have started."""

import contextlib
import ctypes
import fcntl
import os
import resource
import signal
import struct
import sys

from .launch import LIMITS, NAMESPACES, Launch, open_descriptors

PR_SET_PDEATHSIG, PR_SET_NAME, PR_SET_MM, PR_SET_MM_MAP, PR_SET_PTRACER = 1, 15, 35, 14, 0x59616D61
IONBF = 2

libc = ctypes.CDLL(None, use_errno=True)
libc.sbrk.restype = libc.malloc.restype = ctypes.c_size_t
libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


def enter_namespaces(namespaces: list[int]) -> None:
    """Insists on one of each kind, or a request could keep the machine's files or its network."""
    for each, kind in zip(namespaces, NAMESPACES.values(), strict=True):
        if libc.setns(each, kind) != 0:
            raise OSError(ctypes.get_errno(), "cannot enter the node")


def die_with_parent() -> None:
    libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def keep_only(descriptors: dict[int, int]) -> None:
    """Gives each descriptor its new number, and closes all others."""
    above = max(descriptors) + 1
    copies = {to: fcntl.fcntl(each, fcntl.F_DUPFD, above) for to, each in descriptors.items()}
    for to, copy in copies.items():
        os.dup2(copy, to)
    for each in set(open_descriptors()) - set(descriptors):
        os.closerange(each, each + 1)


def on_the_heap(data: bytes) -> tuple[int, int]:
    start = libc.malloc(len(data))
    ctypes.memmove(start, data, len(data))
    return start, start + len(data)


def set_name(name: str) -> None:
    libc.prctl(PR_SET_NAME, on_the_heap(os.fsencode(name) + b"\0")[0], 0, 0, 0)


def show_as_helper() -> None:
    """So that nobody who reads ps takes this process for one of the job's ranks."""
    set_name("fork-server")


def show_in_proc(launch: Launch) -> None:
    """So that ps, pgrep and py-spy show its own name, command line and environment."""
    arguments = b"".join(os.fsencode(each) + b"\0" for each in launch.argv)
    variables = b"".join(os.fsencode(f"{k}={v}\0") for k, v in launch.environment.items())
    with open("/proc/self/stat") as file:
        stat = ["", "", "", *file.read().rpartition(")")[2].split()]  # Numbered as in proc(5).
    code_and_data = [int(stat[number]) for number in (26, 27, 45, 46, 47)]
    strings = [*on_the_heap(arguments), *on_the_heap(variables)]
    # A struct prctl_mm_map, which leaves the auxiliary vector and the executable as they are.
    layout = struct.pack("12QIi", *code_and_data, libc.sbrk(0), int(stat[28]), *strings, 0, 0, -1)
    libc.prctl(PR_SET_MM, PR_SET_MM_MAP, on_the_heap(layout)[0], len(layout), 0)
    set_name(os.path.basename(launch.argv[0]))
    # Yama would otherwise keep py-spy out, on a node that has no user namespace.
    libc.prctl(PR_SET_PTRACER, ctypes.c_ulong(-1), 0, 0, 0)


def forget_the_server() -> None:
    """Resets what modules keep from the server's import, and a new process works out afresh."""
    if tempfile := sys.modules.get("tempfile"):
        vars(tempfile)["tempdir"] = None
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    if distributed := sys.modules.get("torch._C._distributed_c10d"):
        distributed.set_debug_level_from_env()


def become(launch: Launch) -> str:
    """Returns the path of the script that is then to be run."""
    is_unbuffered = launch.argv[1] == "-u"
    sys.argv, sys.orig_argv = launch.argv[2 if is_unbuffered else 1 :], launch.argv
    os.setsid()
    keep_only(launch.descriptors)
    os.chdir(launch.folder)
    os.umask(launch.umask)
    os.sched_setaffinity(0, launch.cores)
    with contextlib.suppress(PermissionError):
        os.setpriority(os.PRIO_PROCESS, 0, launch.niceness)
    os.environ.clear()
    os.environ.update(launch.environment)
    forget_the_server()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(write_through=is_unbuffered, line_buffering=True)  # type: ignore[union-attr]
    if is_unbuffered:  # NCCL logs through C's stream.
        libc.setvbuf(ctypes.c_void_p.in_dll(libc, "stdout"), None, IONBF, 0)
    show_in_proc(launch)
    for number, limit in zip(LIMITS, launch.limits, strict=True):
        resource.setrlimit(number, limit)
    script = os.path.abspath(sys.argv[0])
    sys.path[0] = os.path.dirname(script)
    return script
