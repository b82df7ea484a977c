"""Training throughput at the paper's sizes, three ways; and two workers against one.

python scripts/benchmarks/training.py SST IMDB
"""

import os
import sys
import tempfile
from functools import partial
from typing import Any

import numpy as np
import torch
from measuring import seconds
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

import grandma_lib as gl
from grandma_lib.core.settings import PAPER_WORDS, settings_for
from grandma_lib.data.corpus import Corpus
from grandma_lib.learn import trainer
from grandma_lib.learn.batches import Batch, Batcher, Symbols
from grandma_lib.learn.inputs import prepare
from grandma_lib.learn.layers import Bidirectional
from grandma_lib.learn.models import model_named
from grandma_lib.text.tokens import tokenize

SETTINGS = settings_for("paper", vectors="minilm")  # as wide as GloVe, and nothing to download
TIMED_BATCHES = 12
ROUNDS = 3


class Usual(nn.Module):
    """torch's own bidirectional GRU, on padded or on packed rows."""

    def __init__(self, like: nn.RNNBase, packed: bool) -> None:
        super().__init__()
        self.gru = nn.GRU(like.input_size, like.hidden_size, batch_first=True, bidirectional=True)
        self.packed = packed
        self.size = 2 * like.hidden_size

    def run(self, x: Tensor, lengths: Tensor) -> Any:
        rows = pack_padded_sequence(x, lengths.cpu(), True, False) if self.packed else x
        return self.gru(rows)

    def states(self, x: Tensor, lengths: Tensor) -> Tensor:
        states, _ = self.run(x, lengths)
        return pad_packed_sequence(states, True)[0] if self.packed else states

    def last(self, x: Tensor, lengths: Tensor) -> Tensor:
        return torch.cat([*self.run(x, lengths)[1]], 1)

    def forward(self, nodes: Tensor, parents: Tensor, lengths: Tensor) -> Tensor:
        """In place of the tree encoder."""
        return self.last(nodes, lengths)


def to_128(batch: Batch) -> Batch:
    """The text padded to 128 words, and the tree to its usual 2.8 symbols for each."""

    def widen(symbols: Symbols, width: int) -> Symbols:
        extra = max(0, width - symbols.ids.shape[1])
        pad = nn.functional.pad
        start = pad(symbols.start, (0, 0, 0, extra))
        ids = pad(symbols.ids, (0, extra))
        return Symbols(start, ids, symbols.lengths)

    tree = batch.tree and widen(batch.tree, round(2.8 * PAPER_WORDS))
    return batch._replace(text=batch.text and widen(batch.text, PAPER_WORDS), tree=tree)


def throughput(corpus: Corpus, model: str) -> dict[str, float]:
    """Rows a second on one thread, over batches spread evenly from short to long."""
    tokens = [tokenize(t, PAPER_WORDS) for t in corpus.frame["text"]]
    rows = np.arange(len(corpus))
    [inputs] = prepare(tokens, model_named(model), [gl.CONDITIONS["kept"]], SETTINGS)
    passes = {}
    for way in ("bucketed", "padded", "packed"):
        with trainer.repeatable(0):
            network, _, vocabulary, _ = trainer.untrained(
                model_named(model), inputs, rows, 2, SETTINGS
            )
            batcher = Batcher(inputs, vocabulary)
            groups = batcher.buckets(rows, 32)
            if way != "bucketed":
                groups = np.split(np.random.default_rng(0).permutation(rows), len(groups))
                for owner in (network, network.encoder):
                    for name, layer in list(owner.named_children()):
                        if isinstance(layer, Bidirectional):
                            setattr(owner, name, Usual(layer.rightward, way == "packed"))
                network.to(batcher.device)
            places = ((np.arange(TIMED_BATCHES) + 0.5) * len(groups) / TIMED_BATCHES).astype(int)
            batches = [batcher(groups[i]) for i in places]
            batches = list(map(to_128, batches)) if way == "padded" else batches
            steps = [(batch, torch.arange(32, device=batcher.device) % 2) for batch in batches]
            step = partial(trainer.train_epoch, network, trainer.optimisers_for(network, SETTINGS))
            step(steps[:1])
            passes[way] = partial(step, steps)
    with trainer.repeatable(0):  # the ways take turns, so a slow spell falls on them all
        rounds = [[seconds(one) for one in passes.values()] for _ in range(ROUNDS)]
    return dict(zip(passes, 32 * TIMED_BATCHES / np.median(rounds, axis=0), strict=True))


if __name__ == "__main__":
    sst = gl.load_corpus(sys.argv[1], mapping="polarity")
    for name, corpus in {
        "SST": sst.sample(1600),
        "IMDB": gl.load_corpus(sys.argv[2], rows=384),
    }.items():
        for model in ("bigru_attn", "bigru_attn+tree"):
            rates = throughput(corpus, model)
            ours = rates.pop("bucketed")
            others = ", ".join(f"{ours / rate:.1f} times {way}" for way, rate in rates.items())
            print(f"{name}, {model}: {ours:.0f} rows a second; {others}", flush=True)

    times = {}
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as os.environ["GRANDMA_CACHE"]:
            options: dict[str, Any] = {
                "profile": "paper",
                "vectors": "minilm",
                "epochs": 3,
                "workers": workers,
            }
            times[workers] = seconds(partial(gl.sweep, sst, "bigru_attn", "kept", 6, **options))
    print(f"Two workers: {times[1] / times[2]:.2f} times one ({times[2]:.0f} s, {times[1]:.0f} s)")
