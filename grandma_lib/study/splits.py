"""The paper's protocol: stratified random 45/5/50 splits, shared by every arm."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.corpus import Corpus

TRAIN, VALIDATION = 0.45, 0.05
FEWEST_GROUPS = 10


class Split(NamedTuple):
    """Row numbers."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def inseparable(corpus: Corpus) -> np.ndarray:
    """A number for each row, shared by rows with the same lower-cased words or the same group."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows, links = np.arange(len(corpus)), []
    keys = [pd.Series([re.sub(r"[\W_]", "", text.lower()) for text in corpus.frame["text"]])]
    if "group" in corpus.frame:  # an empty cell ties its row to no other
        names = corpus.frame["group"].astype(str).str.strip().str.lower().reset_index(drop=True)
        keys.append(names.where(names != "", [f" {row}" for row in rows]))
    for key in keys:
        links.append(pd.Series(rows).groupby(key).transform("first").to_numpy())
    edges = np.tile(rows, len(links)), np.concatenate(links)
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(len(rows), len(rows)))
    return connected_components(graph, directed=False)[1]


def make_splits(corpus: Corpus, count: int, seed: int) -> list[Split]:
    """`count` splits. Split k is the same however many are asked for."""
    rows = pd.DataFrame({"unit": inseparable(corpus), "label": corpus.frame["label"].to_numpy()})
    # A unit that mixes classes is stratified by its rarest, so that every class reaches both sides.
    rarity = rows["label"].map(rows["label"].value_counts())
    by_unit = rows.assign(rarity=rarity).sort_values(["rarity", "label"]).groupby("unit")
    units = pd.DataFrame({"label": by_unit["label"].first(), "size": by_unit.size()})
    if "group" in corpus.frame and len(units) < FEWEST_GROUPS:
        raise GrandmaError(
            f"The group column leaves only {len(units)} groups, too few for distinct 45/5/50 "
            f"splits. Choose a column with at least {FEWEST_GROUPS}, or none."
        )
    splits = []
    for number in range(count):
        order = units.iloc[np.random.default_rng([seed, number]).permutation(len(units))]
        strata = order.groupby("label")["size"]
        middle = (strata.cumsum() - order["size"] / 2) / strata.transform("sum")
        part = pd.Series(np.digitize(middle, [TRAIN, TRAIN + VALIDATION]), order.index)
        part[strata.cumcount(ascending=False) == 0] = 2
        part[strata.cumcount() == 0] = 0
        spare = part.index[(part == 0) & (strata.cumcount() > 0)]
        if not (part == 1).any() and len(spare):
            part[spare[-1]] = 1
        sides = rows["unit"].map(part).to_numpy()
        splits.append(Split(*(np.flatnonzero(sides == side) for side in range(3))))
        _check(splits[-1], rows)
    return splits


def _check(split: Split, rows: pd.DataFrame) -> None:
    sides = [set(rows["label"].iloc[part]) for part in (split.train, split.test)]
    for label, count in rows["label"].value_counts(ascending=True).items():
        if not len(split.validation) or any(label not in side for side in sides):
            units = rows.loc[rows["label"] == label, "unit"].nunique()
            raise GrandmaError(
                f"The class {label!r} is too small to split: {count} rows, in {units} distinct "
                "texts or groups. Add rows, or leave it out with `mapping`."
            )
