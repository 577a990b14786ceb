"""Times the phases of a step, by the GPU's clock and by the wall clock."""

import time
from dataclasses import dataclass, field

import torch

PHASES = ("data", "forward", "backward", "communication", "optimizer")


@dataclass
class StepTimes:
    gpu_ms: dict[str, float] = field(default_factory=lambda: dict.fromkeys(PHASES, 0.0))
    wall_ms: dict[str, float] = field(default_factory=lambda: dict.fromkeys(PHASES, 0.0))


class StepTimer:
    """A phase lasts until the next is entered, and can be entered more than once in a step."""

    def __init__(self) -> None:
        self.marks: list[tuple[str, torch.cuda.Event, float]] = []

    def enter(self, phase: str) -> None:
        event = torch.cuda.Event(enable_timing=True)
        event.record()
        self.marks.append((phase, event, time.perf_counter()))

    def finish_step(self) -> StepTimes:
        self.enter("")
        marks, self.marks = self.marks, []
        marks[-1][1].synchronize()
        times = StepTimes()
        for (phase, start, began), (_, end, ended) in zip(marks, marks[1:], strict=False):
            times.gpu_ms[phase] += start.elapsed_time(end)
            times.wall_ms[phase] += 1000 * (ended - began)
        return times
