"""Measures each step on each rank, whichever framework runs it, and tells the job monitor."""

import logging
import math
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from config import Config
from gpus import report_out_of_memory, take_gpu
from job_monitor import report, serve_flight_recorder
from metrics import StepLog, StepMetrics, noise_share, peak_memory
from profiling import profiler
from samples import IGNORED, read_index
from timing import StepTimer
from torch import Tensor, nn
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook
from torch.distributed.tensor import DTensor
from torch.nn.parallel import DistributedDataParallel

SUBMITTED = Path(__file__).with_name(".submitted")


def set_up_logging() -> None:
    """For our own loggers only, since a framework sets up the root logger as it likes."""
    formatter = logging.Formatter(
        f"[%(asctime)s.%(msecs)03d] [rank {os.environ['RANK']}] "
        "%(levelname)s %(name)s: %(message)s",
        "%Y-%m-%d %H:%M:%S",
    )
    formatter.converter = time.gmtime
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(formatter)
    for name in ("main", "config", "model", "train", "eval"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.INFO)


def log_options(options: dict[str, Any], prefix: str = "") -> None:
    for name, value in options.items():
        if isinstance(value, dict):
            log_options(value, f"{prefix}{name}.")
        else:
            text = str(value).lower() if isinstance(value, bool) else value
            logging.getLogger("config").info("%s%s = %s", prefix, name, text)


def length_settings(folder: str, max_length: int | None) -> dict[str, int]:
    length = read_index(folder)["tokens_per_sample"] - 1
    truncate_to = max_length if max_length and max_length < length else 0
    return {"sequence_length": length, "truncate_to": truncate_to}


def announce(options: dict[str, Any], settings: dict[str, Any], data: str) -> Config:
    """`settings` says what the options do, under the names that the job monitor knows."""
    rank, world_size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    logging.getLogger("main").info(
        "rank %d of %d on %s, local rank %s, pid %d",
        rank,
        world_size,
        socket.gethostname(),
        os.environ["LOCAL_RANK"],
        os.getpid(),
    )
    if rank == 0:
        log_options(options)
    lines = [f"{name} = {value}\n".lower() for name, value in settings.items()]
    report("ready", start=[world_size, SUBMITTED.read_text() + "".join(lines), data])
    known = {field.name for field in fields(Config)}
    return Config(**{name: value for name, value in settings.items() if name in known})


def log_sizes(config: Config, model: nn.Module) -> None:
    logging.getLogger("model").info(
        "%d blocks of width %d with %d heads: %d parameters in %s",
        config.layers,
        config.width,
        config.heads,
        sum(each.numel() for each in model.parameters()),
        config.precision,
    )
    logging.getLogger("train").info(
        "global batch %d = micro batch %d x accumulation %d x %d replicas",
        config.micro_batch * config.grad_accumulation * dist.get_world_size(),
        config.micro_batch,
        config.grad_accumulation,
        dist.get_world_size(),
    )


@contextmanager
def job() -> Iterator[None]:
    set_up_logging()
    take_gpu(int(os.environ["LOCAL_RANK"]))
    try:
        with profiler.recording():
            yield
            dist.barrier(device_ids=[torch.cuda.current_device()])
    except torch.OutOfMemoryError as error:
        report_out_of_memory(error, Progress.current)
        raise
    report("finished")
    dist.destroy_process_group()


class Progress:
    """The framework's loop calls the methods in the order in which they are written here."""

    current: "Progress | None" = None

    def __init__(self, config: Config, model: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        serve_flight_recorder()
        report("connected")
        log_sizes(config, model)
        self.model, self.optimizer = model, optimizer
        self.timer, self.log = StepTimer(), StepLog(config)
        Progress.current = self
        self.step = self.tokens = self.labels = 0
        self.losses: list[Tensor] = []
        # Of this rank's gradient before the ranks' are averaged, which only DDP lets us see.
        self.own_square = torch.full((), math.nan, device="cuda")
        if isinstance(model, DistributedDataParallel):
            model.register_comm_hook(None, self.average_bucket)
        self.timer.enter("data")

    def before_forward(self, labels: Tensor) -> None:
        self.tokens += labels.numel()
        self.labels += int((labels != IGNORED).sum())
        self.timer.enter("forward")

    def before_backward(self, loss: Tensor) -> None:
        """The micro batches' losses must add up to that of this rank's step."""
        self.losses.append(loss.detach())
        self.timer.enter("backward")

    def average_bucket(self, _: None, bucket: dist.GradBucket) -> torch.futures.Future[Tensor]:
        square = bucket.buffer().norm().float().square()
        self.own_square = square if bucket.index() == 0 else self.own_square + square
        if bucket.is_last():
            self.timer.enter("communication")
        return allreduce_hook(dist.group.WORLD, bucket)

    def before_update(self, loss_scale: float = 1.0) -> None:
        """Once the gradients have been averaged, and before they are clipped."""
        self.timer.enter("communication")
        self.loss = torch.stack(self.losses).sum().float()
        self.means = torch.stack([self.loss, self.own_square / loss_scale**2])
        dist.all_reduce(self.means, dist.ReduceOp.AVG)

        self.timer.enter("optimizer")
        gradients = [each.grad for each in self.model.parameters() if each.grad is not None]
        norm = nn.utils.get_total_norm(gradients)
        self.norm = (norm.full_tensor() if isinstance(norm, DTensor) else norm) / loss_scale
        self.loss_scale = loss_scale
        self.learning_rate = float(self.optimizer.param_groups[0]["lr"])

    def after_update(self) -> None:
        self.step += 1
        (global_loss, mean_own_square), norm = self.means.tolist(), float(self.norm)
        self.metrics = StepMetrics(
            step=self.step,
            loss=float(self.loss),
            global_loss=global_loss,
            grad_norm=norm,
            grad_noise=noise_share(mean_own_square, norm * norm, dist.get_world_size()),
            learning_rate=self.learning_rate,
            loss_scale=self.loss_scale,
            tokens=self.tokens,
            labels=self.labels,
            global_tokens=self.tokens * dist.get_world_size(),
            times=self.timer.finish_step(),
            memory=peak_memory(self.model, self.optimizer),
        )
        self.log.add(self.metrics)
        profiler.step()
        self.tokens, self.labels, self.losses = 0, 0, []

    def end_step(self, held_out_loss: float | None = None) -> None:
        """After the evaluation, if this step has one."""
        if held_out_loss is not None:
            self.metrics.held_out_loss = held_out_loss
            logging.getLogger("eval").info("held-out loss %#.4g", held_out_loss)
        report("step", metrics=self.metrics.as_record())
        self.timer.enter("data")
