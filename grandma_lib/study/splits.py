"""The splits that every arm shares: the paper's random 45/5/50, or a data set's own parts."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from grandma_lib.core.errors import GrandmaError, counted
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.parts import FEWEST_GROUPS

TRAIN = 0.45
VALIDATION = 0.05
_STOCK_PHRASE = 30  # letters, at most
_LARGEST_CHAIN = 0.1  # of the rows


class Split(NamedTuple):
    """Row numbers."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def groups_of(corpus: Corpus) -> np.ndarray:
    """A group number for each row. Rows with the same words, or the same `group`, share one.

    A split keeps each group together. Stock phrases such as "What?" could chain most dialogues
    into a single group. Where that would happen, short texts do not link their rows.
    """
    words = pd.Series([re.sub(r"[\W_]", "", text.lower()) for text in corpus.frame["text"]])
    if "group" not in corpus.frame:
        return _components(words)
    names = corpus.frame["group"].astype(str).str.strip().str.lower().reset_index(drop=True)
    groups = names.where(names != "")  # an empty cell ties its row to no other
    units = _components(words, groups)
    if np.bincount(units).max() > _LARGEST_CHAIN * len(units):
        return _components(words.where(words.str.len() > _STOCK_PHRASE), groups)
    return units


def _components(*keys: pd.Series) -> np.ndarray:
    """A number for each row, shared by rows that a chain of equal keys connects."""
    rows = pd.Series(range(len(keys[0])))
    firsts = [rows.groupby(key).transform("first").fillna(rows).astype(int) for key in keys]
    edges = np.tile(rows, len(keys)), np.concatenate(firsts)
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(len(rows), len(rows)))
    return connected_components(graph, directed=False)[1]


def make_splits(corpus: Corpus, count: int, seed: int) -> list[Split]:
    """`count` splits. Split k is the same however many are asked for."""
    if "split" in corpus.frame:
        return [_given_split(corpus, seed)] * count
    rows = pd.DataFrame({"unit": groups_of(corpus), "label": corpus.frame["label"].to_numpy()})
    # A unit that mixes classes is stratified by its rarest, so that every class reaches both sides.
    rarity = rows["label"].map(rows["label"].value_counts())
    by_unit = rows.assign(rarity=rarity).sort_values(["rarity", "label"]).groupby("unit")
    units = pd.DataFrame({"label": by_unit["label"].first(), "size": by_unit.size()})
    if "group" in corpus.frame and len(units) < FEWEST_GROUPS:
        raise GrandmaError(
            f"The group column leaves only {len(units)} groups, too few for distinct 45/5/50 "
            f"splits. Choose a column with at least {FEWEST_GROUPS}, or give group='none'."
        )
    splits = []
    for number in range(count):
        sides = (
            rows["unit"]
            .map(_assign_at_random(units, np.random.default_rng([seed, number])))
            .to_numpy()
        )
        splits.append(Split(*(np.flatnonzero(sides == side) for side in range(3))))
        _require_every_class(splits[-1], rows)
    return splits


def _assign_at_random(units: pd.DataFrame, generator: np.random.Generator) -> pd.Series:
    """Each unit's side: 0 to train, 1 to validate, 2 to test."""
    order = units.iloc[generator.permutation(len(units))]
    strata = order.groupby("label")["size"]
    middle = (strata.cumsum() - order["size"] / 2) / strata.transform("sum")
    sides = pd.Series(np.digitize(middle, [TRAIN, TRAIN + VALIDATION]), order.index)
    sides[strata.cumcount(ascending=False) == 0] = 2
    sides[strata.cumcount() == 0] = 0
    spare = sides.index[(sides == 0) & (strata.cumcount() > 0)]
    if not (sides == 1).any() and len(spare):
        sides[spare[-1]] = 1
    return sides


def _require_every_class(split: Split, rows: pd.DataFrame) -> None:
    on_both_sides = set(rows["label"].iloc[split.train]) & set(rows["label"].iloc[split.test])
    for label, count in rows["label"].value_counts(ascending=True).items():
        if not len(split.validation) or label not in on_both_sides:
            units = rows.loc[rows["label"] == label, "unit"].nunique()
            raise GrandmaError(
                f"The class {label!r} is too small to split: {counted(count, 'row')}, in {units} "
                "distinct texts or groups. Each class needs at least 2, to train and to test on, "
                "and one class needs 4, to validate on too. Add rows, or leave it out with "
                "`mapping`; or, if groups are the cause, give group='none'."
            )


def _given_split(corpus: Corpus, seed: int) -> Split:
    """The corpus's own parts. With no dev part, a tenth of train's texts or groups stands in."""
    parts = corpus.frame["split"].to_numpy()
    train, dev, test = (np.flatnonzero(parts == part) for part in ("train", "dev", "test"))
    if not len(dev):
        units = groups_of(corpus)[train]
        order = np.random.default_rng(seed).permutation(np.unique(units))
        held_out = np.isin(units, order[: max(1, len(order) // 10)])
        dev = train[held_out]
        train = train[~held_out]
    labels = corpus.frame["label"]
    if unseen := sorted(set(labels) - set(labels.iloc[train])):
        raise GrandmaError(
            f"The class {unseen[0]!r} has no training row in the given split, and needs "
            "at least 1. Take more rows, or leave it out with `mapping`."
        )
    if not len(test):
        raise GrandmaError("This sample has no test row of the given split. Take more rows.")
    return Split(train, dev, test)
