"""What the benchmarks of whole runs have in common."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .processes import PeakMemory

ROOT = Path(__file__).resolve().parent.parent.parent
RANKDRILL = str(ROOT / "build" / "rankdrill")


def rankdrill(*arguments: str) -> str:
    return subprocess.check_output(
        [RANKDRILL, *arguments], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, text=True
    )


def scenarios_of(workload: str) -> list[str]:
    rows = json.loads(rankdrill("list", "--where", "--json"))
    return [row["id"] for row in rows if workload in row["workloads"]]


def peak_megabytes(command: list[str], period_seconds: float) -> float:
    """Sampling slows a job, so nothing is timed in the same run."""
    quiet = subprocess.DEVNULL
    with (
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as job,
        PeakMemory(job.pid, period_seconds) as peak,
    ):
        if job.wait() != 0:
            raise subprocess.CalledProcessError(job.returncode, command)
    return peak.megabytes


def seconds_to_line(command: list[str], start: bytes) -> float:
    """From the command to the first line of its output that starts so."""
    began = time.monotonic()
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        ) as job,
    ):
        printed, seconds = b"\n", None
        while job.stdout and (more := os.read(job.stdout.fileno(), 65536)):
            printed += more
            if seconds is None and b"\n" + start in printed:
                seconds = time.monotonic() - began
        if job.wait() != 0 or seconds is None:
            errors.seek(0)
            sys.exit(f"this failed: {command}\n{errors.read().decode(errors='replace')}")
    return seconds


def report(name: str, samples: list[float]) -> float:
    median = statistics.median(samples)
    print(f"  {name:34} median {median:8.2f}   worst {max(samples):8.2f}   of {len(samples)}")
    return median


def judge(target: str, is_met: bool) -> bool:
    print(f"  {target}: {'met' if is_met else 'MISSED'}", flush=True)
    return is_met
