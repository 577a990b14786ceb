"""Times the phases of a step, by the GPU's clock and by the wall clock."""

import contextlib
import ctypes
import math
import os
import time
from dataclasses import dataclass, field
from pathlib import Path

import torch

PHASES = ("data", "forward", "backward", "communication", "optimizer")


@dataclass
class StepTimes:
    gpu_ms: dict[str, float] = field(default_factory=lambda: dict.fromkeys(PHASES, 0.0))
    wall_ms: dict[str, float] = field(default_factory=lambda: dict.fromkeys(PHASES, 0.0))
    busy_ms: float = 0.0  # The GPU was computing.
    cpu_wait_ms: float = 0.0  # The rank could run, but had no core.


def cpu_wait_ms() -> float:
    """So far, of the two threads that take turns to run a step: the main one and autograd's."""
    waited_ns = 0
    for thread in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):  # It has just ended.
            is_autograd = (thread / "comm").read_text().startswith("pt_autograd")
            if is_autograd or int(thread.name) == os.getpid():
                waited_ns += int((thread / "schedstat").read_text().split()[1])
    return waited_ns / 1e6


class UtilisationGauge:
    """Reads what nvidia-smi shows: the share of a recent period in which kernels ran on the GPU."""

    def __init__(self) -> None:
        self.nvml, self.handle = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.c_void_p()
        uuid = torch.cuda.get_device_properties(torch.cuda.current_device()).uuid
        self.nvml.nvmlInit_v2()
        self.nvml.nvmlDeviceGetHandleByUUID(f"GPU-{uuid}".encode(), ctypes.byref(self.handle))

    def read(self) -> float:
        """NaN if the driver cannot tell, as on a MIG instance."""
        percents = (ctypes.c_uint * 2)()  # Of the GPU, and of its memory bus.
        failed = self.nvml.nvmlDeviceGetUtilizationRates(self.handle, percents)
        return math.nan if failed else int(percents[0]) / 100


class StepTimer:
    """A phase lasts until the next is entered, and can be entered more than once in a step."""

    def __init__(self) -> None:
        self.marks: list[tuple[str, torch.cuda.Event, float]] = []
        self.step_range = self.phase_range = 0  # NVTX ranges, which Nsight Systems shows.
        self.utilisation = UtilisationGauge()
        self.cpu_wait_before_ms = 0.0

    def enter(self, phase: str) -> None:
        # Unlike a pushed range, this kind can be ended by another thread, such as autograd's.
        if self.marks:
            torch.cuda.nvtx.range_end(self.phase_range)
        else:
            self.cpu_wait_before_ms = cpu_wait_ms()
            self.step_range = torch.cuda.nvtx.range_start("step")
        if phase:
            self.phase_range = torch.cuda.nvtx.range_start(phase)
        else:
            torch.cuda.nvtx.range_end(self.step_range)
        event = torch.cuda.Event(enable_timing=True)
        event.record()
        self.marks.append((phase, event, time.perf_counter()))

    def finish_step(self) -> StepTimes:
        self.enter("")
        marks, self.marks = self.marks, []
        marks[-1][1].synchronize()
        times = StepTimes(cpu_wait_ms=cpu_wait_ms() - self.cpu_wait_before_ms)
        for (phase, start, began), (_, end, ended) in zip(marks, marks[1:], strict=False):
            times.gpu_ms[phase] += start.elapsed_time(end)
            times.wall_ms[phase] += 1000 * (ended - began)
        # The driver also counts NCCL's kernels, which mostly wait.
        computing_ms = sum(times.gpu_ms[phase] for phase in ("forward", "backward", "optimizer"))
        times.busy_ms = min(self.utilisation.read() * sum(times.gpu_ms.values()), computing_ms)
        return times
