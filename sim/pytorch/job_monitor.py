"""Reports this rank's progress to the cluster's job monitor, and sends it dumps on request."""

import json
import math
import os
import socket
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch._C import _distributed_c10d as c10d


def without_nans(value: object) -> object:
    if isinstance(value, dict):
        return {name: without_nans(each) for name, each in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def report(kind: str, **details: Any) -> None:  # noqa: ANN401
    """The monitor acknowledges a step, and the end of training, with one byte."""
    if "JOB_MONITOR_FD" not in os.environ:
        return
    monitor = int(os.environ["JOB_MONITOR_FD"])
    event = {"kind": kind, "local_rank": int(os.environ["LOCAL_RANK"]), **details}
    os.write(monitor, json.dumps(without_nans(event)).encode() + b"\n")
    if kind in ("step", "finished"):
        os.read(monitor, 1)


def flight_recorder_dump(backend: str) -> bytes:
    """Newer releases keep one recorder for each back end."""
    if hasattr(c10d, "FlightRecorderHook"):
        return bytes(c10d._dump_fr_trace(backend=backend))
    return bytes(c10d._dump_nccl_trace())


def serve_flight_recorder() -> None:
    """A rank that is late for a collective has no timeout of its own, so it has to be asked.

    A caller sends one line, which names what it wants: the dump, or the allocator's summary.
    """
    device = torch.device("cuda", torch.cuda.current_device())
    backend = dist.group.WORLD._get_backend(device).name()
    path = Path(tempfile.gettempdir(), f"rank-{dist.get_rank()}.sock")
    path.unlink(missing_ok=True)
    listener = socket.create_server(str(path), family=socket.AF_UNIX)

    def answer(question: bytes) -> bytes:
        if question.strip() == b"memory":
            return str(torch.cuda.memory_summary(device, abbreviated=True)).encode()
        return flight_recorder_dump(backend)

    def serve() -> None:
        with suppress(OSError):
            while True:
                with listener.accept()[0] as caller, suppress(ConnectionError):
                    caller.sendall(answer(caller.recv(64)))

    threading.Thread(target=serve, name="job-monitor", daemon=True).start()
