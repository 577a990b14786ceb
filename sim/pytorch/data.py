"""The dataset on disk, and this rank's batches of it.

A sample has one byte for each token. Bits 0 to 5 are its id, bit 6 says that it is not a label, and
bit 7 that it is one of the tokens that were added after the vocabulary.
"""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

import torch
from config import Config
from model import IGNORED, VOCABULARY
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

log = logging.getLogger("data")

Batch = tuple[Tensor, Tensor]  # Tokens, and for each the token after it.


def decode(sample: bytes) -> Batch:
    codes = torch.tensor(list(sample))
    ids = codes % VOCABULARY + VOCABULARY * (codes >> 7)
    return ids[:-1], ids.masked_fill(codes & 0x40 != 0, IGNORED)[1:]


class TokenDataset(Dataset):
    """Opens each file when it is first needed. Samples are numbered on through the epochs."""

    def __init__(self, folder: Path, config: Config) -> None:
        self.folder, self.is_packed = folder, config.data_layout == "shards"
        index = json.loads((folder / "index.json").read_text())
        self.shards, self.shard_size = index["shards"], index["samples_per_shard"]
        self.sample_bytes = index["tokens_per_sample"]
        self.open_shard, self.contents = -1, b""
        log.info(
            "%s lists %d shards of %d samples, in %d files",
            folder / "index.json",
            self.shards,
            self.shard_size,
            self.shards * (1 if self.is_packed else self.shard_size),
        )

    def __getitem__(self, number: int) -> Batch:
        shard, index = number // self.shard_size % self.shards, number % self.shard_size
        path = self.folder / f"shard-{shard:05}"
        if not self.is_packed:
            return decode((path / f"{index:06}.sample").read_bytes())
        if shard != self.open_shard:
            self.contents, self.open_shard = path.with_suffix(".bin").read_bytes(), shard
            log.info("reading %s", path.with_suffix(".bin"))
        return decode(self.contents[index * self.sample_bytes :][: self.sample_bytes])

    def held_out(self) -> Batch:
        contents, size = (self.folder / "held-out.bin").read_bytes(), self.sample_bytes
        samples = [decode(contents[at : at + size]) for at in range(0, len(contents), size)]
        tokens, targets = zip(*samples, strict=True)
        return torch.stack(tokens), torch.stack(targets)


def sample_numbers(config: Config, steps: range, replica: int, replicas: int) -> Iterator[range]:
    """Of one replica's batch in each step. Samples are dealt out in the order of the ranks."""
    size = config.micro_batch * config.grad_accumulation
    for step in steps:
        first = ((step - 1) * replicas + replica) * size
        end = step * replicas * size if config.drop_last else first + size
        if 0 < config.epoch_samples < end:
            return
        yield range(first, first + size)


def make_loader(
    dataset: TokenDataset, config: Config, steps: range, replica: int, replicas: int
) -> DataLoader:
    batches = list(sample_numbers(config, steps, replica, replicas))
    log.info("this rank's loader has %d batches", len(batches))
    return DataLoader(
        dataset,
        batch_sampler=batches,
        num_workers=config.loader_workers,
        multiprocessing_context="fork" if config.loader_workers else None,
    )
