"""The job's settings, from a file of "name = value" lines."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Config:
    steps: int = 40
    micro_batch: int = 4
    grad_accumulation: int = 1
    sequence_length: int = 32
    short_sequence_steps: int = 0
    truncate_to: int = 0

    layers: int = 2
    width: int = 64
    heads: int = 4
    residual_scale: float = 1.0
    precision: str = "fp32"
    activation_checkpointing: bool = False
    parallelism: str = "data"
    find_unused_parameters: bool = False
    pretrained: bool = False
    lora_rank: int = 0
    lora_alpha: float = 16.0

    learning_rate: float = 3e-3
    warmup_steps: int = 8
    warmup_shape: str = "linear"
    weight_decay: float = 0.1
    grad_clip: float = 0.0
    stop_on_nan: bool = False
    checkpoint_every: int = 20
    eval_samples: int = 0

    data_seed: int = 1
    data_layout: str = "shards"
    loader_workers: int = 1
    skip_unlabelled: bool = False
    epoch_samples: int = 0
    drop_last: bool = False

    init_timeout_ms: int = 600_000
    collective_timeout_ms: int = 600_000

    @classmethod
    def read(cls, path: Path) -> "Config":
        """The file also has settings for the launcher and the cluster, which are passed over."""
        types = {name: type(default) for name, default in vars(cls()).items()}
        values: dict[str, Any] = {}
        for line in path.read_text(encoding="utf-8-sig").splitlines():
            name, _, text = (part.strip() for part in line.partition("#")[0].partition("="))
            if kind := types.get(name):
                values[name] = {"true": True, "false": False}[text] if kind is bool else kind(text)
        return cls(**values)

    def length_at(self, step: int) -> int:
        length = self.sequence_length // (2 if step <= self.short_sequence_steps else 1)
        return min(length, self.truncate_to or length)

    def learning_rate_at(self, step: int) -> float:
        peak = self.learning_rate
        if step >= self.warmup_steps or peak == 0:
            return peak
        progress = step / self.warmup_steps
        if self.warmup_shape == "linear":
            return peak * progress
        start = min(1e-3, peak / 10)
        return float(start * (peak / start) ** progress)
