"""Tells the launcher what a training script cannot, and keeps a failed process for it to examine."""

import ctypes
import json
import os
from pathlib import Path

from .launch import MONITOR_VARIABLE


def event(kind: str, is_worker: bool) -> bytes:
    rank = {"local_rank": int(os.environ["LOCAL_RANK"])} if is_worker else {}
    return json.dumps({"kind": kind, **rank}).encode() + b"\n"


def tell_monitor(kind: str, is_worker: bool = False, waits: bool = False) -> None:
    if monitor := int(os.environ.get(MONITOR_VARIABLE, 0)):
        os.write(monitor, event(kind, is_worker))
        if waits:
            os.read(monitor, 1)


# It is loaded before any fork, while its path still leads to it.
native = ctypes.CDLL(str(Path(__file__).parent.parent / "libpause-on-abort.so"))


def pause_on_abort() -> None:
    """PyTorch's watchdog ends a worker with abort(), and no Python code runs after that."""
    if monitor := int(os.environ.get(MONITOR_VARIABLE, 0)):
        native.pause_on_abort(monitor, event("aborted", is_worker=True))
