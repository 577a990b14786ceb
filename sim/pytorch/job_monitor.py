"""Reports this rank's progress to the cluster's job monitor, if the job was started by one."""

import json
import math
import os
from typing import Any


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
