"""Which comparisons are adjusted together: a user's by corpus, and ours as their plans say."""

from pathlib import Path

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.stats.contrasts import (
    MAIN_MODEL,
    MARKS,
    THESIS,
    TREE,
    adjusted,
    any_contrasts,
    why_nothing,
)
from grandma_lib.study.predictions import FILE_COLUMN
from grandma_lib.study.tables import load_runs

SECOND = ", second plan"  # ends the names of that plan's families
# The models whose three comparisons each plan named beforehand.
_PRIMARY = {"": [MAIN_MODEL], SECOND: [MAIN_MODEL, "fine-tuned bert"]}


def in_families(
    runs: pd.DataFrame, margin: float = 0.01, score: str | None = None, controls: bool = False
) -> pd.DataFrame:
    """`contrasts` of many corpora, each adjusted within its own Holm `family`.

    The published study has the families of its two plans. Any other corpus is judged alone, as the
    notebook that ran it judged it: the models that were ablated on it are a family, and the rest
    another.

    Args:
        runs: A table from `sweep` or `load_runs`.
        margin: The largest difference that does not matter.
        score: As for `contrasts`.
        controls: As for `contrasts`.

    Returns:
        The table of `contrasts`, with the column `family`.
    """
    published = load_runs()
    keys = ["run", "corpus"]
    is_published = runs.set_index(keys).index.isin(published.set_index(keys).index)
    table = any_contrasts(runs[is_published], margin, controls, score, None)
    tables = [table.assign(family=_as_planned(table, published, controls))]
    for corpus, own in runs[~is_published].groupby("corpus", sort=False):
        table = any_contrasts(own, margin, controls, score, None)
        ablated = table["model"].isin(table.loc[table["adding"] != TREE, "model"])
        tables.append(table.assign(family=np.where(ablated, corpus, f"{corpus}, other models")))
    if not (found := [table for table in tables if len(table)]):
        if controls:
            return tables[0]
        raise GrandmaError(why_nothing(runs))
    table = pd.concat(found, ignore_index=True)
    return pd.concat(adjusted(family) for _, family in table.groupby("family")).sort_index()


def _as_planned(table: pd.DataFrame, published: pd.DataFrame, controls: bool) -> list[str]:
    """Each comparison's family. It belongs to the plan under which its model met its corpus."""
    files = published[FILE_COLUMN].fillna("")
    second = published[files.map(lambda file: Path(file).parent.name == "second")]
    of_second = set(zip(second["corpus"], second["model"], strict=True))
    families = []
    for corpus, model, adding in table[["corpus", "model", "adding"]].to_numpy():
        plan = SECOND if (corpus, model.removeprefix("fine-tuned ")) in of_second else ""
        plain, joined, _ = model.partition("+")
        named = plain in _PRIMARY[plan] and adding in ([TREE, THESIS] if joined else [MARKS])
        families.append(("controls" if controls else "primary" if named else "secondary") + plan)
    return families
