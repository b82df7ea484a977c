"""How often each 95% interval holds the truth, in simulations and on real text.

python scripts/evidence/interval_coverage.py DATA [--out figures/coverage.csv]

On real text a trial is a small corpus cut from a large one, kept against stripped, and the truth is
the mean over all the trials. DATA is laid out as docs/study_plan.md says.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from simulation import Experiment, World, coverage
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from threadpoolctl import threadpool_limits

import grandma_lib as gl
from grandma_lib.core.settings import PAPER_WORDS
from grandma_lib.learn.inputs import symbol_of
from grandma_lib.study.splits import Split, groups_of, make_splits
from grandma_lib.text.tokens import tokenize

TRIALS = 300
SIMULATED_TRIALS = 1000
SPLITS = 10
EFFECT = (0.36, 0.3)
# Each with whether its score is balanced accuracy.
WORLDS = {
    "no effect": (World(), False),
    "an effect": (World(signal=EFFECT), False),
    "an effect, 4,000 rows, noisy training": (World(4000, signal=EFFECT, luck=0.1), False),
    "two splits, noisy training": (World(splits=2, signal=EFFECT, luck=0.1), False),
    "groups of ten rows": (World(1000, signal=EFFECT, group_size=10), False),
    "a given split, five seeds": (World(splits=5, signal=EFFECT, given=True, luck=0.1), False),
    "balanced accuracy, a class of 10%": (World(signal=EFFECT, share=0.1), True),
    "two splits, 4,000 rows, very noisy training": (World(4000, 2, luck=0.15), False),
    "three splits, the same": (World(4000, 3, luck=0.15), False),
    "five splits, the same": (World(4000, 5, luck=0.15), False),
}
MODELS: dict[str, Callable[[], Any]] = {
    "bag_of_words": lambda: LogisticRegression(max_iter=1000),
    "naive Bayes": MultinomialNB,
}


class Text:
    """A large corpus as counts of tokens, kept and stripped."""

    def __init__(self, corpus: gl.Corpus) -> None:
        self.corpus = corpus
        texts = corpus.frame["text"]
        counter = CountVectorizer(
            analyzer=lambda x: [symbol_of(t.text) for t in tokenize(x, PAPER_WORDS)]
        )
        kept = counter.fit_transform(texts)
        words = [not gl.is_mark(token) for token in counter.get_feature_names_out()]
        self.counts = [kept, kept[:, words]]
        self.labels = pd.factorize(corpus.frame["label"])[0]
        self.units = groups_of(corpus)

    def cuts(self, rows: int, disjoint: bool) -> Iterator[np.ndarray]:
        """TRIALS sets of about so many rows, in whole groups."""
        generator = np.random.default_rng(0)
        for trial in range(TRIALS):
            if not trial or not disjoint:
                order = generator.permutation(self.units.max() + 1)
                ends = np.cumsum(np.bincount(self.units)[order])
            wanted = trial if disjoint else 0
            yield np.flatnonzero(np.isin(self.units, order[(ends - 1) // rows == wanted]))

    def experiment(self, rows: np.ndarray, model: str, given: bool) -> Experiment:
        """Kept against stripped on these rows. A class too small to split is left out."""
        frame = self.corpus.frame.iloc[rows].assign(unit=self.units[rows])
        rows = rows[frame.groupby("label")["unit"].transform("nunique") >= 6]
        small = gl.Corpus("cut", self.corpus.frame.iloc[rows].reset_index(drop=True))
        labels = self.labels[rows]
        counts = [arm[rows] for arm in self.counts]

        def predict(arm: int, split: Split) -> np.ndarray:
            known = counts[arm][:, np.unique(counts[arm][split.train].indices)]
            return (
                MODELS[model]()
                .fit(known[split.train], labels[split.train])
                .predict(known[split.test])
            )

        splits = make_splits(small, 1, 0) * 2 if given else make_splits(small, SPLITS, 0)
        return Experiment(labels, self.units[rows], splits, predict)


def settings(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each setting's name and its coverages."""
    generator = np.random.default_rng(0)
    for name, (world, balanced) in WORLDS.items():
        trials = (world.experiment(generator).estimates(balanced) for _ in range(SIMULATED_TRIALS))
        yield f"Simulated: {name}", coverage(trials)
    texts = {
        "GoEmotions": Text(gl.load_corpus(data / "goemotions")),
        "IMDB": Text(gl.load_corpus(data / "imdb/aclImdb.tar.gz")),
        "MELD": Text(gl.load_corpus(data / "meld", label="Emotion", group="Dialogue_ID")),
    }
    for name, rows, model, kind in [
        ("GoEmotions", 160, "bag_of_words", "disjoint"),
        ("IMDB", 160, "naive Bayes", "disjoint"),
        ("GoEmotions", 160, "naive Bayes", "disjoint, a given split"),
        ("GoEmotions", 2000, "naive Bayes", "overlapping, balanced accuracy"),
        ("MELD", 600, "naive Bayes", "overlapping, whole dialogues"),
    ]:
        cuts = texts[name].cuts(rows, disjoint="disjoint" in kind)
        experiments = (texts[name].experiment(cut, model, "given" in kind) for cut in cuts)
        trials = (one.estimates("balanced" in kind) for one in experiments)
        yield f"{name}, {rows:,} rows, {model}: {kind}", coverage(trials)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--out", type=Path)
    args = options.parse_args()
    tables = []
    with threadpool_limits(1):
        for setting, table in settings(args.data):
            print(setting, table.round(4).to_string(index=False), sep="\n", flush=True)
            tables.append(table.assign(setting=setting)[["setting", *table]].round(4))
    if args.out:
        pd.concat(tables).to_csv(args.out, index=False)
