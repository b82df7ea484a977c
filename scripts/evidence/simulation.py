"""Repeat a whole experiment on many corpora, to see how often each interval holds the truth."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from grandma_lib.stats.intervals import (
    Cells,
    Estimate,
    corrected,
    judge,
    per_row,
)
from grandma_lib.study.splits import TRAIN, VALIDATION, Split

# From an arm (0 or 1) and a split to the arm's predictions for the test rows.
Predict = Callable[[int, Split], np.ndarray]
INTERVALS = ("naive", "per-row, factor 1", "per-row", "corrected")
_FEATURES = 5


class Experiment(NamedTuple):
    """Two arms on one corpus."""

    labels: np.ndarray
    groups: np.ndarray
    splits: list[Split]
    predict: Predict

    def estimates(self, balanced: bool = False) -> dict[str, Estimate]:
        """The first arm's gain over the second, by each of INTERVALS."""
        gains = []
        for split in self.splits:
            right = [self.predict(arm, split) == self.labels[split.test] for arm in (0, 1)]
            gains.append(right[0].astype(float) - right[1])
        rows = np.concatenate([split.test for split in self.splits])
        runs = np.repeat(np.arange(len(gains)), list(map(len, gains)))
        strata = self.labels[rows] if balanced else np.zeros_like(rows)
        cells = Cells(np.concatenate(gains), runs, self.groups[rows], strata)
        places = runs * (strata.max() + 1) + strata
        sizes = np.bincount(places, minlength=len(gains) * (strata.max() + 1))
        means = np.bincount(places, cells.value, len(sizes)) / np.where(sizes, sizes, np.nan)
        by_run = pd.Series(np.nanmean(means.reshape(len(gains), -1), axis=1))
        train, _, test = self.splits[0]
        return {
            "naive": Estimate(by_run.mean(), by_run.sem(), len(gains) - 1),
            "per-row, factor 1": per_row(cells, 1),
            "per-row": per_row(cells),
            "corrected": corrected(by_run.to_numpy(), len(train), len(test)),
        }


@dataclass(frozen=True)
class World:
    """Invented corpora, on which two nearest-centroid classifiers each see their own features."""

    rows: int = 400
    splits: int = 10
    signal: tuple[float, float] = (0.3, 0.3)  # in each arm's features
    group_size: int = 1  # rows that share their class and most of their noise
    share: float = 0.5  # of the second class
    given: bool = False  # the same split every time
    luck: float = 0.0  # noise in the trained weights, as a network's seed gives

    def experiment(self, generator: np.random.Generator) -> Experiment:
        """A new corpus, and its splits."""
        count = self.rows // self.group_size
        groups = np.repeat(np.arange(count), self.group_size)
        labels = (np.arange(count) < self.share * count).astype(int)[groups]
        signs = 2 * labels - 1
        own = generator.normal(size=(2, len(groups), _FEATURES))
        shared = generator.normal(size=(2, count, _FEATURES))[:, groups]
        features = 0.6 * own + 0.8 * shared + np.multiply.outer(self.signal, signs)[..., None]

        def deal() -> Split:
            edges = [round(count * TRAIN), round(count * (TRAIN + VALIDATION))]
            parts = np.split(generator.permutation(count), edges)
            return Split(*(np.flatnonzero(np.isin(groups, part)) for part in parts))

        def predict(arm: int, split: Split) -> np.ndarray:
            direction = (features[arm, split.train] * signs[split.train, None]).mean(0)
            direction += self.luck * generator.normal(size=_FEATURES)
            return (features[arm, split.test] @ direction > 0).astype(int)

        splits = [deal()] * self.splits if self.given else [deal() for _ in range(self.splits)]
        return Experiment(labels, groups, splits, predict)


def coverage(trials: Iterable[dict[str, Estimate]], truth: float | None = None) -> pd.DataFrame:
    """For each interval: the share of trials in which it held the truth, and its mean half-width.

    By default the truth is the mean difference over all the trials. A trial in which an interval
    has no width to give counts as a miss.
    """
    found = [(name, judge(one, 0)) for trial in trials for name, one in trial.items()]
    table = pd.DataFrame([{"interval": name, **vars(one)} for name, one in found])
    truth = table["difference"].mean() if truth is None else truth
    table["holds"] = (table["low"] <= truth) & (truth <= table["high"])
    table["reach"] = table["high"] - table["difference"]
    by_interval = table.groupby("interval", sort=False)
    figures = {"trials": ("holds", "size"), "coverage": ("holds", "mean")}
    return (
        by_interval.agg(**figures, half_width=("reach", "mean")).assign(truth=truth).reset_index()
    )
