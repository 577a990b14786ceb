"""What the team has hung on the training loop."""

import gc
import logging
import threading
import time
from typing import TYPE_CHECKING

import torch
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


class CpuTime(Callback):
    """Logs what the steps cost this process on the host."""

    def __init__(self) -> None:
        self.began: float | None = None
        self.collecting, self.full_collections = 0.0, 0

    def on_batch(self, trainer: "Trainer", batch: Batch) -> None:
        if self.began is None:
            self.began = time.process_time()
            gc.callbacks.append(self.on_collection)

    def on_collection(self, phase: str, info: dict[str, int]) -> None:
        self.collecting += time.thread_time() * (-1 if phase == "start" else 1)
        self.full_collections += phase == "stop" and info["generation"] == 2

    def on_step_end(self, trainer: "Trainer", metrics: StepMetrics) -> None:
        if metrics.step == trainer.config.steps and self.began is not None:
            logging.getLogger("host").info(
                "cpu time %.0f ms | gc time %.0f ms | full collections %d",
                1000 * (time.process_time() - self.began),
                1000 * self.collecting,
                self.full_collections,
            )


class WeightNorms(Callback):
    """Logs the size of the weights that have just been evaluated."""

    def on_step_end(self, trainer: "Trainer", metrics: StepMetrics) -> None:
        config = trainer.config
        if metrics.step < config.steps or not config.eval_samples or config.parallelism != "data":
            return
        norms = torch.empty(dist.get_world_size(), device=trainer.device)
        own = torch.nn.utils.get_total_norm(trainer.model.parameters())
        dist.all_gather_into_tensor(norms, own.reshape(1))
        if dist.get_rank() == 0:
            logging.getLogger("eval").info("weight norm min %.5f, max %.5f", *norms.aminmax())


def make_callbacks() -> list[Callback]:
    callbacks: list[Callback] = [LossHistory(), TokenCounter(), CpuTime(), WeightNorms()]
    return callbacks
