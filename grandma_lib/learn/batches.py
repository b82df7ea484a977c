"""A model's inputs as arrays, and batches of them: rows of similar length, padded into tensors."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from grandma_lib.core.devices import training_device

_MOST_SYMBOLS = 100_000  # in one padded batch, so that a very long text needs no gigabytes
_POOL = 50  # batches sorted together: enough for little padding, few enough to stay random


@dataclass
class SymbolTable:
    """Every word and tree label in some texts, each with its index. Index 0 is padding."""

    indices: dict[str, int] = field(default_factory=lambda: {"": 0})
    tree_labels: set[str] = field(default_factory=set)
    vectors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))  # [symbols, D]
    is_pretrained: np.ndarray = field(default_factory=lambda: np.zeros(0))  # or else random

    @property
    def symbols(self) -> list[str]:
        """The symbols, in the order of their indices."""
        return list(self.indices)

    def encode(self, symbols: Iterable[str]) -> np.ndarray:
        """The indices of these symbols, adding any that are new. An empty text is one pad."""
        indices = [self.indices.setdefault(symbol, len(self.indices)) for symbol in symbols]
        return np.array(indices or [0], dtype=np.int32)


@dataclass
class Inputs:
    """What a network reads. Each list and array has an entry for each text."""

    table: SymbolTable
    # Any of "text", "tree" (indices into the table), "heads" and "subwords".
    sequences: dict[str, list[np.ndarray]] = field(default_factory=dict)
    parents: list[np.ndarray] = field(default_factory=list)  # of each symbol of each tree
    features: np.ndarray | None = None  # a frozen hub encoder's

    def replace_rows(self, mask: np.ndarray, other: "Inputs") -> "Inputs":
        """A copy that has the other's text wherever the mask is true. They must share a table."""

        def merge(ours: list[np.ndarray], theirs: list[np.ndarray]) -> list[np.ndarray]:
            return [theirs[i] if mask[i] else ours[i] for i in range(len(ours))]

        merged = Inputs(self.table, parents=merge(self.parents, other.parents))
        for name, rows in self.sequences.items():
            merged.sequences[name] = merge(rows, other.sequences[name])
        if self.features is not None and other.features is not None:
            merged.features = np.where(mask[:, None], other.features, self.features)
        return merged

    def row_bytes(self, row: int) -> tuple[bytes, ...]:
        """Equal for two rows only if the network cannot tell them apart."""
        columns: list[Any] = list(self.sequences.values())
        if self.parents:
            columns.append(self.parents)
        if self.features is not None:
            columns.append(self.features)
        return tuple(column[row].tobytes() for column in columns)


class Symbols(NamedTuple):
    """A padded batch of words or tree symbols."""

    start: Tensor  # [B, T, D]: each symbol's pretrained or random vector
    ids: Tensor  # [B, T]: its index in the trained vocabulary, or 0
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
        indices = {symbol: i for i, symbol in enumerate(vocabulary)}
        known = [indices.get(hashed(symbol), 0) for symbol in inputs.table.symbols]
        self.ids = torch.tensor(known, device=self.device)
        self.vectors = torch.from_numpy(inputs.table.vectors).to(self.device)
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
        return Symbols(self.vectors[block], self.ids[block], lengths)

    def buckets(
        self, rows: np.ndarray, size: int, generator: np.random.Generator | None = None
    ) -> list[np.ndarray]:
        """`rows` in batches of similar length; in a fresh random order, given a generator."""
        rows = generator.permutation(rows) if generator else rows
        batches = []
        for start in range(0, len(rows), size * _POOL):
            pool = rows[start : start + size * _POOL]
            if self.sizes is not None:
                pool = pool[np.argsort(self.sizes[pool], kind="stable")]
            for i in range(0, len(pool), size):
                batches += self._bounded(pool[i : i + size])
        return [batches[i] for i in generator.permutation(len(batches))] if generator else batches

    def _bounded(self, rows: np.ndarray) -> list[np.ndarray]:
        """A batch whose longest row is its last, halved until it is small enough."""
        longest = 0 if self.sizes is None else self.sizes[rows[-1]]
        if len(rows) == 1 or len(rows) * longest <= _MOST_SYMBOLS:
            return [rows]
        return [part for half in np.array_split(rows, 2) for part in self._bounded(half)]
