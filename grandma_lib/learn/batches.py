"""Rows of like length, padded into tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from grandma_lib.learn.inputs import Inputs
from grandma_lib.parsing.hardware import best_device

_POOL = 50  # batches sorted together: enough for little padding, few enough to stay random


class Symbols(NamedTuple):
    """A padded batch of words or tree symbols."""

    start: Tensor  # [B, T, D]: each symbol's pretrained or random vector
    ids: Tensor  # [B, T]: its place in the trained vocabulary, or 0
    lengths: Tensor  # [B]


class Batch(NamedTuple):
    """Whatever the model at hand reads."""

    text: Symbols
    tree: Symbols
    heads: Tensor  # [B, T]
    subwords: tuple[Tensor, Tensor]  # ids and lengths
    features: Tensor  # [B, D]


def padded(rows: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
    """Rows padded with zeros, and their lengths."""
    lengths = np.array([len(row) for row in rows])
    block = np.zeros((len(rows), lengths.max()), dtype=np.int64)
    block[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(rows)
    return torch.from_numpy(block), torch.from_numpy(lengths)


class Batcher:
    """Makes batches of some inputs for a model with a given vocabulary."""

    def __init__(self, inputs: Inputs, vocabulary: Sequence[str]) -> None:
        self.inputs, self.device = inputs, best_device()
        places = {symbol: i for i, symbol in enumerate(vocabulary)}
        self.ids = torch.tensor([places.get(s, 0) for s in inputs.symbols], device=self.device)
        self.table = torch.from_numpy(inputs.table).to(self.device)
        sizes = [list(map(len, rows)) for rows in inputs.sequences.values()]
        self.sizes = np.sum(sizes, axis=0) if sizes else None

    def __call__(self, rows: np.ndarray) -> Batch:
        parts = dict.fromkeys(Batch._fields)
        for name, sequences in self.inputs.sequences.items():
            block, lengths = (t.to(self.device) for t in padded([sequences[i] for i in rows]))
            if name in ("text", "tree"):
                parts[name] = Symbols(self.table[block], self.ids[block], lengths)
            else:
                parts[name] = block if name == "heads" else (block, lengths)
        if self.inputs.features is not None:
            parts["features"] = torch.from_numpy(self.inputs.features[rows]).to(self.device)
        return Batch(**parts)  # type: ignore[arg-type]  # a model reads only the parts it has

    def buckets(
        self, rows: np.ndarray, size: int, generator: np.random.Generator | None = None
    ) -> list[np.ndarray]:
        """`rows` in batches of like length; in a fresh random order, given a generator."""
        rows = generator.permutation(rows) if generator else rows
        found = []
        for start in range(0, len(rows), size * _POOL):
            pool = rows[start : start + size * _POOL]
            if self.sizes is not None:
                pool = pool[np.argsort(self.sizes[pool], kind="stable")]
            found += [pool[i : i + size] for i in range(0, len(pool), size)]
        return [found[i] for i in generator.permutation(len(found))] if generator else found
