"""Takes this rank's GPU, and says what filled it if its memory runs out."""

import os
import re
import socket
import sys
from typing import Protocol

import torch
from job_monitor import report
from metrics import peak_memory
from timing import StepTimer


class Training(Protocol):
    model: torch.nn.Module
    optimizer: torch.optim.Optimizer
    timer: StepTimer


def take_gpu(index: int) -> torch.device:
    """The cluster sets its terms in the environment."""
    if os.environ.get("RANKS_SHARE_GPUS") == "1":
        # NCCL lets two ranks share a GPU only if it takes them to be on different hosts.
        os.environ["NCCL_HOSTID"] = f"{socket.gethostname()}-{os.environ['RANK']}"
        index %= torch.cuda.device_count()
    device = torch.device("cuda", index)
    torch.cuda.set_device(device)
    if quota_mib := os.environ.get("GPU_MEMORY_QUOTA_MIB"):
        capacity = torch.cuda.get_device_properties(device).total_memory
        torch.cuda.set_per_process_memory_fraction(min(1.0, float(quota_mib) * 2**20 / capacity))
    return device


def report_out_of_memory(error: torch.OutOfMemoryError, training: Training | None) -> None:
    print(torch.cuda.memory_summary(abbreviated=True), file=sys.stderr)
    if training:
        memory, marks = peak_memory(training.model, training.optimizer), training.timer.marks
        when = f"in the {marks[-1][0]} phase" if marks else "between two steps"
    else:
        memory, when = {"weights": torch.cuda.max_memory_allocated()}, "as the model was set up"
    # The allocator holds these bytes, but has no block of them that is large enough.
    memory["other"] = max(0, torch.cuda.memory_reserved() - sum(memory.values()))
    size = re.search(r"Tried to allocate (\S+ \w+)", str(error))
    report("out-of-memory", memory=memory, refused=f"{size[1] if size else 'a block'} ({when})")
