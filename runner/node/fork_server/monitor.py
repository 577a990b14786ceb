"""The socket to the launcher, which a job that was started by hand does not have."""

import contextlib
import json
import os

MONITOR_VARIABLE = "JOB_MONITOR_FD"
GO_FIRST = b"F"


def monitor_descriptor() -> int | None:
    number = os.environ.get(MONITOR_VARIABLE)
    return int(number) if number else None


def event(kind: str, is_worker: bool = False) -> bytes:
    rank = {"local_rank": int(os.environ["LOCAL_RANK"])} if is_worker else {}
    return json.dumps({"kind": kind, **rank}).encode() + b"\n"


def tell_monitor(kind: str, waits: bool = False) -> bytes:
    """Returns the answer, if it waits for one."""
    if monitor := monitor_descriptor():
        with contextlib.suppress(OSError):  # The launcher has gone.
            os.write(monitor, event(kind))
            return os.read(monitor, 1) if waits else b""
    return b""
