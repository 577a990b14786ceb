"""The dataset, which is tokens already.

A sample has one byte for each token. Bits 0 to 5 are its id, and bit 6 says that it belongs to the
prompt, and so is not a label.
"""

import json
from pathlib import Path

from torch.utils.data import Dataset

IGNORED = -100  # The label of a token that the loss leaves out.
ID_BITS, PROMPT_BIT = 0x3F, 0x40


def read_index(folder: str) -> dict[str, int]:
    index: dict[str, int] = json.loads(Path(folder, "index.json").read_text())
    return index


class Samples(Dataset):
    """A sample's labels are shifted: each is the token after the one in its place."""

    def __init__(self, folder: str, max_length: int | None = None, held_out: bool = False) -> None:
        index = read_index(folder)
        shards = [f"shard-{number:05}.bin" for number in range(index["shards"])]
        names = ["held-out.bin"] if held_out else shards
        self.contents = b"".join(Path(folder, name).read_bytes() for name in names)
        self.sample_bytes, self.max_length = index["tokens_per_sample"], max_length

    def __len__(self) -> int:
        return len(self.contents) // self.sample_bytes

    def __getitem__(self, number: int) -> dict[str, list[int]]:
        start = range(0, len(self.contents), self.sample_bytes)[number]
        codes = self.contents[start : start + self.sample_bytes]
        ids = [code & ID_BITS for code in codes[:-1]]
        labels = [IGNORED if code & PROMPT_BIT else code for code in codes[1:]]
        return {"input_ids": ids[: self.max_length], "labels": labels[: self.max_length]}
