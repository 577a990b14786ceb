"""Saves and restores training on the nodes' own disks.

Of a replicated model rank 0 keeps the only copy. Of a sharded one each rank keeps its own part.
"""

import logging
import os
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

log = logging.getLogger("checkpoint")

KEPT = 2


class Checkpoints:
    def __init__(self, folder: Path, is_sharded: bool, parts: dict[str, Any]) -> None:
        """Each of `parts` has a state_dict."""
        self.folder = folder / f"shard-{dist.get_rank()}" if is_sharded else folder
        self.is_sharded, self.parts = is_sharded, parts
        self.has_files = is_sharded or dist.get_rank() == 0

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("step-*.ckpt"))

    def save(self, step: int) -> None:
        if not self.has_files:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / f"step-{step:06}.ckpt"
        partial = path.with_name(f"{path.name}.partial-{os.getpid()}")
        states = {name: part.state_dict() for name, part in self.parts.items()}
        torch.save({"step": step, **states}, partial)
        partial.rename(path)
        log.info("saved %s", path)
        for old in self.files()[:-KEPT]:
            old.unlink()

    def read_newest(self) -> dict[str, Any] | None:
        if not (files := self.files()):
            log.warning("found none in %s; starting at step 1", self.folder)
            return None
        log.info("resuming from %s", files[-1])
        state: dict[str, Any] = torch.load(files[-1], map_location="cpu")
        return state

    def resume(self) -> int:
        """Returns the number of steps that are already done."""
        shared = [self.read_newest() if self.has_files else None]
        if not self.is_sharded:
            dist.broadcast_object_list(shared, src=0)
        if (state := shared[0]) is None:
            return 0
        for name, part in self.parts.items():
            part.load_state_dict(state[name])
        return int(state["step"])
