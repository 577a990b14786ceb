"""The ways to spread one model over the ranks: DDP, FSDP2, tensor and pipeline parallelism."""

from contextlib import AbstractContextManager, nullcontext
from functools import partial

import torch
import torch.distributed as dist
from config import Config
from model import DTYPES, Transformer, next_token_loss
from timing import StepTimer
from torch import Tensor, nn
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from torch.nn.parallel import DistributedDataParallel


class Strategy:
    """Runs the forward and backward passes of this rank's part of the model."""

    splits_batches = True  # Each rank reads samples of its own.
    splits_weights = True  # No rank has the whole model.

    def __init__(self, model: Transformer, config: Config, timer: StepTimer) -> None:
        self.config, self.timer = config, timer
        self.device = torch.device("cuda", torch.cuda.current_device())
        self.autocast = partial(
            torch.autocast, "cuda", DTYPES[config.precision], enabled=config.precision != "fp32"
        )
        # Of this rank's gradient before the ranks' are averaged, where that can be seen.
        self.own_squared_norm = torch.full((), torch.nan, device=self.device)
        self.model = self.distribute(model)

    def distribute(self, model: Transformer) -> nn.Module:
        raise NotImplementedError

    def accumulating(self) -> AbstractContextManager[None]:
        """For a micro batch that is not the last of its step."""
        return nullcontext()

    def loss(self, tokens: Tensor, targets: Tensor) -> Tensor:
        with self.autocast():
            return next_token_loss(self.model(tokens), targets, self.config.skip_unlabelled)

    def forward_backward(
        self, tokens: Tensor, targets: Tensor, scaler: torch.amp.GradScaler
    ) -> Tensor:
        """Adds up the gradients of one step's micro batches, and returns their mean loss."""
        size, count = self.config.micro_batch, self.config.grad_accumulation
        losses = []
        for number, batch in enumerate(zip(tokens.split(size), targets.split(size), strict=True)):
            with self.accumulating() if number < count - 1 else nullcontext():
                self.timer.enter("forward")
                loss = self.loss(*batch)
                self.timer.enter("backward")
                scaler.scale(loss / count).backward()
            losses.append(loss.detach())
        return torch.stack(losses).mean()

    def gradient_norm(self, groups: list[list[Tensor]]) -> Tensor:
        """Over the whole model. The tensors of one group are all sharded, or all whole."""
        norms = [nn.utils.get_total_norm(group) for group in groups]
        return torch.stack([n.full_tensor() if isinstance(n, DTensor) else n for n in norms]).norm()


class DataParallel(Strategy):
    splits_weights = False

    def distribute(self, model: Transformer) -> nn.Module:
        replica = DistributedDataParallel(
            model.to(self.device),
            device_ids=[self.device],
            find_unused_parameters=self.config.find_unused_parameters,
            gradient_as_bucket_view=True,
            # Every rank has read the same base, and has drawn its adapters from the same seed.
            init_sync=not self.config.lora_rank,
        )
        replica.register_comm_hook(None, self.average_bucket)
        return replica

    def accumulating(self) -> AbstractContextManager[None]:
        no_sync: AbstractContextManager[None] = self.model.no_sync()
        return no_sync

    def average_bucket(self, _: None, bucket: dist.GradBucket) -> torch.futures.Future[Tensor]:
        square = bucket.buffer().norm().square()
        self.own_squared_norm = square if bucket.index() == 0 else self.own_squared_norm + square
        if bucket.is_last():
            self.timer.enter("communication")
        return allreduce_hook(dist.group.WORLD, bucket)


class FullySharded(Strategy):
    def distribute(self, model: Transformer) -> nn.Module:
        mesh = init_device_mesh("cuda", (dist.get_world_size(),))
        for module in (*model.blocks, model):
            fully_shard(module, mesh=mesh)
        return model


class TensorParallel(Strategy):
    splits_batches = False

    def distribute(self, model: Transformer) -> nn.Module:
        mesh = init_device_mesh("cuda", (dist.get_world_size(),))
        plan = {
            "query_key_value": ColwiseParallel(),
            "attention_out": RowwiseParallel(),
            "mlp_up": ColwiseParallel(),
            "mlp_down": RowwiseParallel(),
        }
        for block in model.blocks:
            parallelize_module(block, mesh, plan)
        return model.to(self.device)


class Pipeline(Strategy):
    """GPipe: all of a step's micro batches go forward through the stages, and then all go back."""

    splits_batches = False

    def distribute(self, model: Transformer) -> nn.Module:
        self.stage, stages = dist.get_rank(), dist.get_world_size()
        self.is_first, self.is_last = self.stage == 0, self.stage == stages - 1
        layers = [model.embeddings, *model.blocks, model.head]
        first, end = (len(layers) * stage // stages for stage in (self.stage, self.stage + 1))
        return nn.Sequential(*layers[first:end]).to(self.device)

    def receive(self, tokens: Tensor, stage: int) -> Tensor:
        """The activations of these tokens, or their gradient."""
        shape, dtype = (*tokens.shape, self.config.width), DTYPES[self.config.precision]
        values = torch.empty(shape, dtype=dtype, device=self.device)
        dist.recv(values, stage)
        return values

    def forward(self, tokens: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """This stage's input and output. The last stage's output is the loss."""
        given = tokens if self.is_first else self.receive(tokens, self.stage - 1).requires_grad_()
        with self.autocast():
            output = self.model(given)
        if self.is_last:
            return given, next_token_loss(output, targets, self.config.skip_unlabelled)
        dist.send(output.detach(), self.stage + 1)
        return given, output

    def share_loss(self, outputs: list[Tensor]) -> Tensor:
        loss = torch.stack(outputs).mean().detach().float()
        dist.broadcast(loss, dist.get_world_size() - 1)
        return loss

    def loss(self, tokens: Tensor, targets: Tensor) -> Tensor:
        return self.share_loss([self.forward(tokens, targets)[1]])

    def forward_backward(
        self, tokens: Tensor, targets: Tensor, scaler: torch.amp.GradScaler
    ) -> Tensor:
        size = self.config.micro_batch
        batches = list(zip(tokens.split(size), targets.split(size), strict=True))
        self.timer.enter("forward")
        passes = [self.forward(*batch) for batch in batches]
        self.timer.enter("backward")
        for (given, output), batch in zip(passes, batches, strict=True):
            if self.is_last:
                scaler.scale(output / len(batches)).backward()
            else:
                output.backward(self.receive(batch[0], self.stage + 1))
            if not self.is_first:
                dist.send(given.grad, self.stage - 1)
        return self.share_loss([output for _, output in passes])

    def gradient_norm(self, groups: list[list[Tensor]]) -> Tensor:
        square = super().gradient_norm(groups).square()
        dist.all_reduce(square)
        return square.sqrt()


STRATEGIES = {
    "data": DataParallel,
    "fsdp": FullySharded,
    "tensor": TensorParallel,
    "pipeline": Pipeline,
}
