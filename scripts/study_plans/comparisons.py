"""Every difference that the study publishes, computed from a table of runs."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import grandma_lib as gl
from grandma_lib.stats.contrasts import any_contrasts
from study_plans.blocks import BLOCKS, THIRD_PLAN, TREE_ENCODERS

MARGIN = 0.01
KEYS = ["corpus", "model", "adding"]
_MEASURES = ["difference", "low", "high", "p_value", "within_margin"]


class Pair(NamedTuple):
    """Two arms that `gl.contrasts` does not compare by itself. Each is a corpus name and an arm."""

    adding: str
    first: tuple[str, str, str]
    second: tuple[str, str, str]


def _pairs() -> Iterator[Pair]:
    real_trees = THIRD_PLAN["tree_encoders"].name
    papers, childsum = TREE_ENCODERS
    for block in THIRD_PLAN.values():
        name = block.name
        if block.cue:
            for model in TREE_ENCODERS:
                yield Pair("the cue", (name, model, "kept"), (real_trees, model, "kept"))
        if block.cue or name == real_trees:
            yield Pair("the Tree-LSTM", (name, childsum, "kept"), (name, papers, "kept"))
        if ("bag_of_words", "marks_only") in block.arms:
            marks = (name, "bag_of_words", "marks_only")
            yield Pair("marks alone", marks, (name, "majority", "kept"))
    yield Pair("random marks", ("IMDB", "bert", "random_marks"), ("IMDB", "bert", "stripped"))


def stored_runs(folder: Path) -> pd.DataFrame:
    """The runs in the blocks' tables under this folder."""
    tables = dict.fromkeys(folder / block.table for block in BLOCKS.values())
    return pd.concat([gl.load_runs(one) for one in tables if one.exists()], ignore_index=True)


def differences(runs: pd.DataFrame) -> pd.DataFrame:
    """Each comparison that these runs allow, with its 95% interval and unadjusted p-value."""
    rows = []
    for controls in (False, True):
        rows += any_contrasts(runs, MARGIN, controls, score=None, method=None).to_dict("records")
    arm_columns = ["corpus", "model", "condition"]
    present = set(runs[arm_columns].itertuples(index=False, name=None))
    for adding, *arms in _pairs():
        if present.issuperset(arms):
            first, second = (dict(zip(arm_columns, arm, strict=True)) for arm in arms)
            found = gl.contrast(runs, first, second, MARGIN)
            measures = {name: getattr(found, name) for name in _MEASURES}
            rows.append(first | {"adding": adding} | measures)
    return pd.DataFrame(rows, columns=KEYS + _MEASURES)


def side_by_side(published: pd.DataFrame, yours: pd.DataFrame) -> pd.DataFrame:
    """Your differences beside the published ones, which agree if they lie in your interval."""
    table = published[KEYS].assign(published=published["difference"])
    table = table.merge(yours.rename(columns={"difference": "yours"}), on=KEYS)
    inside = table["published"].between(table["low"], table["high"])
    # Two arms that read the same input differ by exactly zero, and have no interval.
    table["agrees"] = inside | np.isclose(table["published"], table["yours"])
    return table[[*KEYS, "published", "yours", "low", "high", "agrees"]]
