"""What the team has hung on the training loop."""

import logging
import threading
from typing import TYPE_CHECKING

import torch.distributed as dist
from data import Batch
from metrics import StepMetrics

if TYPE_CHECKING:
    from train import Trainer

log = logging.getLogger("callbacks")


class Callback:
    def on_batch(self, trainer: "Trainer", batch: Batch) -> None:
        """Before the forward pass. The batch is on the GPU."""

    def on_step_end(self, trainer: "Trainer", metrics: StepMetrics) -> None:
        """After the step has been logged, and any checkpoint saved."""


class LossHistory(Callback):
    """Keeps the losses for the dashboard, which reads them from another thread."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.losses: dict[int, float] = {}

    def on_step_end(self, trainer: "Trainer", metrics: StepMetrics) -> None:
        with self.lock:
            self.losses[metrics.step] = metrics.global_loss

    def best(self) -> float:
        with self.lock:
            return min(self.losses.values())


class TokenCounter(Callback):
    def __init__(self) -> None:
        self.tokens = 0

    def on_step_end(self, trainer: "Trainer", metrics: StepMetrics) -> None:
        self.tokens += metrics.global_tokens
        if metrics.step == trainer.config.steps and dist.get_rank() == 0:
            log.info("trained on %d tokens", self.tokens)


def make_callbacks() -> list[Callback]:
    callbacks: list[Callback] = [LossHistory(), TokenCounter()]
    return callbacks
