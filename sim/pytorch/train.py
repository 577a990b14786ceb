"""Trains or fine-tunes a small language model. Start it with torchrun, on every node."""

import argparse
import logging
import math
import os
import socket
import sys
import time
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist
from callbacks import make_callbacks
from checkpoints import Checkpoints
from config import Config
from data import Batch, TokenDataset, make_loader
from gpus import report_out_of_memory, take_gpu
from job_monitor import report, serve_flight_recorder
from metrics import StepLog, StepMetrics, noise_share, peak_memory
from model import IGNORED, Transformer
from parallel import STRATEGIES
from profiling import profiler
from timing import StepTimer
from torch.distributed.elastic.multiprocessing.errors import record

log = logging.getLogger("train")


def build_model(config: Config, base: Path) -> Transformer:
    torch.manual_seed(config.data_seed)
    model = Transformer(config)
    logging.getLogger("model").info(
        "%d blocks of width %d with %d heads: %d parameters in %s",
        config.layers,
        config.width,
        config.heads,
        sum(each.numel() for each in model.parameters()),
        config.precision,
    )
    if config.pretrained or config.lora_rank:
        log.info("starting from the pretrained weights in %s", base)
        model.load_pretrained(base)
    if config.lora_rank:
        model.add_lora(config.lora_rank, config.lora_alpha)
    return model


def build_optimizer(model: torch.nn.Module, config: Config) -> torch.optim.Optimizer:
    # One fused update cannot take both sharded and whole tensors.
    groups: dict[type, list[torch.Tensor]] = {}
    for parameter in model.parameters():
        if parameter.requires_grad:
            groups.setdefault(type(parameter), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": group} for group in groups.values()],
        betas=(0.9, 0.95),
        weight_decay=config.weight_decay,
        fused=True,
    )


class Trainer:
    def __init__(self, config: Config, args: argparse.Namespace) -> None:
        self.config, self.step, self.timer = config, 0, StepTimer()
        self.dataset = TokenDataset(args.data, config)
        model = build_model(config, args.base)
        self.strategy = STRATEGIES[config.parallelism](model, config, self.timer)
        self.model, self.device = self.strategy.model, self.strategy.device
        self.replicas = dist.get_world_size() if self.strategy.splits_batches else 1
        self.replica = dist.get_rank() % self.replicas
        self.optimizer = build_optimizer(self.model, config)
        self.scaler = torch.amp.GradScaler(enabled=config.precision == "fp16")
        parts = {"model": self.model, "optimizer": self.optimizer, "scaler": self.scaler}
        self.checkpoints = Checkpoints(args.checkpoints, self.strategy.splits_weights, parts)
        self.callbacks = make_callbacks()

    def train(self) -> None:
        config = self.config
        steps = range(self.checkpoints.resume() + 1, config.steps + 1)
        log.info(
            "global batch %d = micro batch %d x accumulation %d x %d replicas",
            config.micro_batch * config.grad_accumulation * self.replicas,
            config.micro_batch,
            config.grad_accumulation,
            self.replicas,
        )
        loader = make_loader(self.dataset, config, steps, self.replica, self.replicas)
        step_log = StepLog(config)
        self.timer.enter("data")
        for step, batch in enumerate(loader, steps.start):
            self.step = step
            metrics = self.train_step(batch)
            profiler.step()
            step_log.add(metrics)
            if step == config.steps and config.eval_samples:
                metrics.held_out_loss = self.evaluate()
                logging.getLogger("eval").info("held-out loss %#.4g", metrics.held_out_loss)
            report("step", metrics=metrics.as_record())
            if config.stop_on_nan and not math.isfinite(metrics.global_loss):
                raise FloatingPointError("the loss is not finite, and stop_on_nan is set")
            if step == steps.start:
                # Start-up is over, so from here on a hang should be noticed sooner.
                set_timeout(timedelta(milliseconds=config.collective_timeout_ms))
            if config.checkpoint_every and step % config.checkpoint_every == 0:
                self.checkpoints.save(step)
            for callback in self.callbacks:
                callback.on_step_end(self, metrics)
            self.timer.enter("data")
        log.info("finished all %d steps", self.step)

    def train_step(self, batch: Batch) -> StepMetrics:
        length = self.config.length_at(self.step)
        if self.step > 1 and length > self.config.length_at(self.step - 1):
            logging.getLogger("data").info("sequences grow to their full %d tokens", length)
        labels = int((batch[1][:, :length] != IGNORED).sum())
        tokens, targets = (each[:, :length].to(self.device) for each in batch)
        for callback in self.callbacks:
            callback.on_batch(self, (tokens, targets))

        loss_scale = self.scaler.get_scale()
        loss = self.strategy.forward_backward(tokens, targets, self.scaler)

        self.timer.enter("communication")
        means = torch.stack([loss, self.strategy.own_squared_norm / loss_scale**2])
        dist.all_reduce(means, dist.ReduceOp.AVG)
        global_loss, mean_own_square = means.tolist()

        self.timer.enter("optimizer")
        grad_norm = self.update_weights()
        return StepMetrics(
            step=self.step,
            loss=loss.item(),
            global_loss=global_loss,
            grad_norm=grad_norm,
            grad_noise=noise_share(mean_own_square, grad_norm * grad_norm, self.replicas),
            learning_rate=self.config.learning_rate_at(self.step),
            loss_scale=loss_scale,
            tokens=tokens.numel(),
            labels=labels,
            global_tokens=tokens.numel() * self.replicas,
            times=self.timer.finish_step(),
            memory=peak_memory(self.model, self.optimizer),
        )

    def update_weights(self) -> float:
        """Returns the norm of the gradient."""
        groups = self.optimizer.param_groups
        self.scaler.unscale_(self.optimizer)
        norm = self.strategy.gradient_norm(
            [[each.grad for each in group["params"] if each.grad is not None] for group in groups]
        )
        for group in groups:
            group["lr"] = self.config.learning_rate_at(self.step)
            if self.config.grad_clip:
                torch.nn.utils.clip_grads_with_norm_(group["params"], self.config.grad_clip, norm)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        return float(norm)

    @torch.no_grad()
    def evaluate(self) -> float:
        """Held-out sequences are never truncated. Every replica takes the same number of them."""
        tokens, targets = self.dataset.held_out()
        config = self.config
        size = max(1, config.micro_batch * config.length_at(self.step) // config.sequence_length)
        losses = []
        for first in range(0, len(tokens), size * self.replicas):
            own = (first + self.replica * size + torch.arange(size)) % len(tokens)
            batch = tokens[own].to(self.device), targets[own].to(self.device)
            losses.append(self.strategy.loss(*batch))
        mean = torch.stack(losses).mean()
        dist.all_reduce(mean, dist.ReduceOp.AVG)
        return float(mean)


def set_timeout(timeout: timedelta) -> None:
    if hasattr(dist, "set_timeout"):
        dist.set_timeout(timeout)
        return
    # Older releases have only a private way. TORCH_DISTRIBUTED_DEBUG=DETAIL wraps their back end.
    backend = dist.group.WORLD._get_backend(torch.device("cuda"))
    getattr(backend, "wrapped_pg", backend)._set_default_timeout(timeout)


def set_up_logging() -> None:
    logging.Formatter.converter = time.gmtime
    logging.basicConfig(
        stream=sys.stdout,
        level=logging.INFO,
        format=f"[%(asctime)s.%(msecs)03d] [rank {os.environ['RANK']}] "
        "%(levelname)s %(name)s: %(message)s",
        datefmt="%Y-%m-%d %H:%M:%S",
    )


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--config", type=Path, required=True, help="the settings")
    add("--data", type=Path, required=True, help="the dataset's folder")
    add("--checkpoints", type=Path, required=True, help="a folder on this node")
    add("--base", type=Path, default="base.bin", help="pretrained weights, for fine-tuning")
    add("--gpu", type=int, default=os.environ.get("LOCAL_RANK"), help="default: the local rank")
    return parser.parse_args()


@record
def main() -> None:
    args = parse_args()
    set_up_logging()
    rank, world_size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    logging.getLogger("main").info(
        "rank %d of %d on %s, local rank %s, pid %d",
        rank,
        world_size,
        socket.gethostname(),
        os.environ["LOCAL_RANK"],
        os.getpid(),
    )
    config = Config.read(args.config)
    if rank == 0:
        for name, value in vars(config).items():
            logging.getLogger("config").info("%s = %s", name, str(value).lower())
    report("ready", start=[world_size, args.config.read_text("utf-8-sig"), str(args.data)])

    device = take_gpu(args.gpu)
    start_up = timedelta(milliseconds=config.init_timeout_ms + config.collective_timeout_ms)
    dist.init_process_group("nccl", timeout=start_up, device_id=device)
    serve_flight_recorder()
    report("connected")
    trainer = None
    try:
        trainer = Trainer(config, args)
        with profiler.recording():
            trainer.train()
            dist.barrier()
    except torch.OutOfMemoryError as error:
        report_out_of_memory(error, trainer)
        raise
    report("finished")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
