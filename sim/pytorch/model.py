"""A small decoder-only transformer, with optional LoRA adapters."""

from pathlib import Path

import torch
import torch.nn.functional as F
from config import Config
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

VOCABULARY = 64
PRETRAINED_LENGTH = 128  # The base model has at most this many positions.
IGNORED = -100  # The target of a token that is not a label.
DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


class RMSNorm(nn.RMSNorm):
    """Computes in fp32, whatever the residual stream is kept in."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.float())


class LoRALinear(nn.Module):
    """A frozen layer plus a trained product of low rank, which starts at zero."""

    def __init__(self, base: nn.Linear, rank: int, alpha: float) -> None:
        super().__init__()
        self.base, self.scale = base, alpha / rank
        self.down = nn.Linear(base.in_features, rank, bias=False)
        self.up = nn.Linear(rank, base.out_features, bias=False)
        nn.init.normal_(self.down.weight, std=base.in_features**-0.5)
        nn.init.zeros_(self.up.weight)

    def forward(self, x: Tensor) -> Tensor:
        return self.base(x) + self.scale * self.up(self.down(x))


class Embeddings(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.scale, self.dtype = config.residual_scale, DTYPES[config.precision]
        self.tokens = nn.Embedding(VOCABULARY, config.width)
        self.positions = nn.Embedding(config.sequence_length, config.width)

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.tokens(tokens) + self.positions.weight[: tokens.size(1)]
        return (self.scale * x).to(self.dtype)


class Block(nn.Module):
    LINEAR_LAYERS = ("query_key_value", "attention_out", "mlp_up", "mlp_down")

    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.width
        self.head_width, self.scale = width // config.heads, config.residual_scale
        self.recomputes = config.activation_checkpointing
        self.attention_norm, self.mlp_norm = RMSNorm(width, 1e-5), RMSNorm(width, 1e-5)
        self.query_key_value = nn.Linear(width, 3 * width, bias=False)
        self.attention_out = nn.Linear(width, width, bias=False)
        self.mlp_up = nn.Linear(width, 4 * width, bias=False)
        self.mlp_down = nn.Linear(4 * width, width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        if self.recomputes and self.training:
            return checkpoint(self.compute, x, use_reentrant=False)
        return self.compute(x)

    def compute(self, x: Tensor) -> Tensor:
        # A head's query, key and value are adjacent, so tensor parallelism can split by heads.
        heads = self.query_key_value(self.attention_norm(x)).unflatten(-1, (-1, 3, self.head_width))
        query, key, value = heads.transpose(1, 2).unbind(3)
        mixed = F.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x.add(self.attention_out(mixed.transpose(1, 2).flatten(2)), alpha=self.scale)
        return x.add(self.mlp_down(F.silu(self.mlp_up(self.mlp_norm(x)))), alpha=self.scale)


class Head(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.norm = RMSNorm(config.width, 1e-5)
        self.output = nn.Linear(config.width, VOCABULARY, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.norm(x))


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.embeddings = Embeddings(config)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.head = Head(config)
        for parameter in self.parameters():
            if parameter.dim() > 1:
                nn.init.normal_(parameter, std=0.02)

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.embeddings(tokens)
        for block in self.blocks:
            x = block(x)
        return self.head(x)

    @torch.no_grad()
    def load_pretrained(self, path: Path) -> None:
        """The file has 8 bytes of header, then fp32 tensors. A matrix has a row for each input."""
        positions = self.embeddings.positions.weight
        tensors = [self.embeddings.tokens.weight, positions[:PRETRAINED_LENGTH]]
        tensors += [self.head.output.weight.T, self.head.norm.weight]
        for block in self.blocks:
            tensors += [block.attention_norm.weight, block.mlp_norm.weight]
        for block in self.blocks:
            by_head = block.query_key_value.weight.T.unflatten(1, (-1, 3, block.head_width))
            tensors += [by_head.transpose(1, 2), block.attention_out.weight.T]
            tensors += [block.mlp_up.weight.T, block.mlp_down.weight.T]
        values = torch.frombuffer(bytearray(path.read_bytes()), dtype=torch.float32, offset=8)
        for tensor, part in zip(tensors, values.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(part.view(tensor.shape))
        # A longer context starts from copies of the positions that were trained.
        positions.copy_(positions[torch.arange(len(positions)) % PRETRAINED_LENGTH])

    def add_lora(self, rank: int, alpha: float) -> None:
        self.requires_grad_(False)
        for block in self.blocks:
            for name in Block.LINEAR_LAYERS:
                setattr(block, name, LoRALinear(getattr(block, name), rank, alpha))


def next_token_loss(logits: Tensor, targets: Tensor, skip_unlabelled: bool = False) -> Tensor:
    """The mean over each sample's labels, and then over the samples."""
    mask = targets != IGNORED
    ids = targets.masked_fill(~mask, 0).flatten()
    losses = F.cross_entropy(logits.float().flatten(0, 1), ids, reduction="none").view_as(targets)
    labels = mask.sum(1).clamp(min=1 if skip_unlabelled else 0)
    return ((losses * mask).sum(1) / labels).mean()
