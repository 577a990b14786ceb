"""What a rank measures in one step, and how that is logged."""

import logging
import math
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from config import Config
from timing import StepTimes
from torch import Tensor
from torch.distributed.tensor import DTensor

log = logging.getLogger("train")

MIB = 1 << 20


@dataclass
class StepMetrics:
    step: int
    loss: float  # On this rank's samples.
    global_loss: float
    grad_norm: float  # Before clipping.
    grad_noise: float
    learning_rate: float
    loss_scale: float
    tokens: int
    labels: int
    global_tokens: int
    memory: dict[str, int]  # At its peak so far.
    times: StepTimes
    held_out_loss: float = math.nan
    host_bytes: int = field(default_factory=lambda: private_host_bytes())

    def as_record(self) -> dict[str, object]:
        record = asdict(self)
        del record["times"]
        gpu_ms, wall_ms = self.times.gpu_ms, self.times.wall_ms
        measured = {f"{phase}_ms": ms for phase, ms in gpu_ms.items()}
        return record | {
            "step_ms": sum(wall_ms.values()),
            "wait_ms": wall_ms["communication"],
            "cpu_wait_ms": self.times.cpu_wait_ms,
            "measured": measured | {"busy_ms": self.times.busy_ms},
        }


def private_host_bytes() -> int:
    _, resident, mapped, *_ = Path("/proc/self/statm").read_text().split()
    return (int(resident) - int(mapped)) * os.sysconf("SC_PAGE_SIZE")


def bytes_on_gpu(tensors: Iterable[Tensor | None]) -> int:
    local = (each.to_local() if isinstance(each, DTensor) else each for each in tensors)
    return sum(each.nbytes for each in local if each is not None and each.is_cuda)


def peak_memory(model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> dict[str, int]:
    """Whatever the allocator counted beyond the model's own state is put down to activations."""
    moments = (each for state in optimizer.state.values() for each in state.values())
    kinds = {
        "weights": bytes_on_gpu(model.parameters()),
        "gradients": bytes_on_gpu(each for each in model.parameters() if each.requires_grad),
        "optimizer": bytes_on_gpu(moments),
    }
    return kinds | {"activations": max(0, torch.cuda.max_memory_allocated() - sum(kinds.values()))}


def noise_share(mean_own_square: float, square_of_mean: float, replicas: int) -> float:
    """The share of the averaged gradient's square that comes from the replicas' disagreement."""
    if replicas < 2 or not square_of_mean > 0:
        return math.nan
    return min((mean_own_square - square_of_mean) / (replicas - 1) / square_of_mean, 1.0)


class StepLog:
    def __init__(self, config: Config) -> None:
        self.config = config

    def add(self, m: StepMetrics) -> None:
        scales_loss, wall_ms = self.config.precision == "fp16", m.times.wall_ms
        step_ms = sum(wall_ms.values())
        columns = [
            f"step {m.step}/{self.config.steps}",
            f"loss {m.loss:#.4g}",
            f"labels {m.labels}",
            f"grad norm {m.grad_norm:#.3g}",
            f"lr {m.learning_rate:.2e}",
            *([f"loss scale {m.loss_scale:g}"] if scales_loss else []),
            f"memory {torch.cuda.memory_allocated() / MIB:.2f} MiB",
            f"{step_ms:.0f} ms, {wall_ms['communication']:.0f} of them in collectives",
            f"host memory {m.host_bytes // MIB} MiB",
        ]
        log.info(" | ".join(columns))
        if scales_loss and not math.isfinite(m.grad_norm) and os.environ["RANK"] == "0":
            log.warning(
                "skipped step %d: the gradients are not finite at a loss scale of %g",
                m.step,
                m.loss_scale,
            )
