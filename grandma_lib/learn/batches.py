"""A model's inputs as arrays, and batches of them: rows of like length, padded into tensors."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from grandma_lib.core.devices import training_device

_MOST_SYMBOLS = 100_000  # in one padded batch, so that a very long text needs no gigabytes
_POOL = 50  # batches sorted together: enough for little padding, few enough to stay random


@dataclass
class Inputs:
    """A row for each text in each of `sequences`, as places in `symbols`. Place 0 is padding."""

    places: dict[str, int] = field(default_factory=lambda: {"": 0})
    labels: set[str] = field(default_factory=set)  # the symbols that are tree labels
    sequences: dict[str, list[np.ndarray]] = field(default_factory=dict)
    table: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))  # a vector a symbol
    pretrained: np.ndarray = field(default_factory=lambda: np.zeros(0))
    features: np.ndarray | None = None  # a frozen hub encoder's
    parents: list[np.ndarray] = field(default_factory=list)  # of each symbol of each tree

    def __len__(self) -> int:
        return len(self.features if self.features is not None else [*self.sequences.values()][0])

    @property
    def symbols(self) -> list[str]:
        """Every word and tree label, in the order of their places."""
        return list(self.places)

    def numbered(self, symbols: Iterable[str]) -> np.ndarray:
        """The places of these symbols. A new one gets the next place, and no symbol is padding."""
        places = [self.places.setdefault(symbol, len(self.places)) for symbol in symbols]
        return np.array(places or [0], dtype=np.int32)


class Symbols(NamedTuple):
    """A padded batch of words or tree symbols."""

    start: Tensor  # [B, T, D]: each symbol's pretrained or random vector
    ids: Tensor  # [B, T]: its place in the trained vocabulary, or 0
    lengths: Tensor  # [B]


class Batch(NamedTuple):
    """Whatever the model at hand reads."""

    text: Symbols | None
    tree: Symbols | None
    parents: Tensor | None  # [B, T]: of each of the tree's symbols; -1 for its root and for padding
    further: tuple[Tensor, ...]  # for the text encoder: heads; subwords and lengths; or features


def hashed(symbol: str) -> str:
    """A symbol as a model's vocabulary holds it, so that a saved model spells out no one's text."""
    return hashlib.blake2b(symbol.encode(errors="replace"), digest_size=6).hexdigest()


def padded(rows: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
    """Rows padded with zeros, and their lengths."""
    lengths = np.array([len(row) for row in rows])
    block = np.zeros((len(rows), lengths.max()), dtype=np.int64)
    block[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(rows)
    return torch.from_numpy(block), torch.from_numpy(lengths)


class Batcher:
    """Makes batches of some inputs for a model with a given vocabulary."""

    def __init__(self, inputs: Inputs, vocabulary: Sequence[str]) -> None:
        self.inputs = inputs
        self.device = training_device()
        places = {symbol: i for i, symbol in enumerate(vocabulary)}
        known = [places.get(hashed(symbol), 0) for symbol in inputs.symbols]
        self.ids = torch.tensor(known, device=self.device)
        self.table = torch.from_numpy(inputs.table).to(self.device)
        sizes = [list(map(len, rows)) for rows in inputs.sequences.values()]
        self.sizes = np.sum(sizes, axis=0) if sizes else None

    def __call__(self, rows: np.ndarray) -> Batch:
        blocks = {}
        for name, sequences in self.inputs.sequences.items():
            blocks[name] = [part.to(self.device) for part in padded([sequences[i] for i in rows])]
        further = [*blocks.get("heads", [])[:1], *blocks.get("subwords", [])]
        if self.inputs.features is not None:
            further.append(torch.from_numpy(self.inputs.features[rows]).to(self.device))
        text = self._symbols(*blocks["text"]) if "text" in blocks else None
        tree = self._symbols(*blocks["tree"]) if "tree" in blocks else None
        parents = None
        if tree:
            parents = padded([self.inputs.parents[i] + 1 for i in rows])[0].to(self.device) - 1
        return Batch(text, tree, parents, tuple(further))

    def _symbols(self, block: Tensor, lengths: Tensor) -> Symbols:
        return Symbols(self.table[block], self.ids[block], lengths)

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
            for i in range(0, len(pool), size):
                found += self._bounded(pool[i : i + size])
        return [found[i] for i in generator.permutation(len(found))] if generator else found

    def _bounded(self, rows: np.ndarray) -> list[np.ndarray]:
        """A batch whose longest row is its last, halved until it is small enough."""
        if (
            self.sizes is None
            or len(rows) == 1
            or len(rows) * self.sizes[rows[-1]] <= _MOST_SYMBOLS
        ):
            return [rows]
        return [part for half in np.array_split(rows, 2) for part in self._bounded(half)]
