"""Records a few steps with torch.profiler, if PROFILER=torch is set."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch


class StepProfiler:
    """Leaves out the first step, in which PyTorch warms up."""

    STEPS = 3

    def __init__(self) -> None:
        self.steps_seen = 0
        self.profile: torch.profiler.profile | None = None

    @contextmanager
    def recording(self) -> Iterator[None]:
        """The slow work is done before and after training, when no other rank waits for it."""
        if os.environ.get("PROFILER") == "torch":
            self.profile = torch.profiler.profile(record_shapes=True, profile_memory=True)
            self.profile.prepare_trace()
        try:
            yield
        finally:
            self.save(Path(os.environ.get("PROFILER_DIR", "profiles")))

    def step(self) -> None:
        self.steps_seen += 1
        if self.profile and self.steps_seen == 1:
            self.profile.start_trace()
        if self.profile and self.steps_seen == 1 + self.STEPS:
            self.profile.stop_trace()

    def save(self, folder: Path) -> None:
        if not self.profile or self.steps_seen == 0:
            return
        if self.steps_seen <= self.STEPS:
            self.profile.stop_trace()
        folder.mkdir(parents=True, exist_ok=True)
        trace = folder / f"rank-{os.environ['RANK']}.json"
        self.profile.export_chrome_trace(str(trace))
        totals = self.profile.key_averages()
        on_gpu = any(each.self_device_time_total for each in totals)
        order = "self_device_time_total" if on_gpu else "self_cpu_time_total"
        trace.with_suffix(".txt").write_text(totals.table(sort_by=order, row_limit=20))
        logging.getLogger("profiler").info("wrote %s", trace)


profiler = StepProfiler()
