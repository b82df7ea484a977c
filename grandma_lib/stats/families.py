"""Which comparisons are adjusted together: a user's by corpus, and ours as their plans say."""

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import bundled
from grandma_lib.stats.arms import display_names
from grandma_lib.stats.contrasts import (
    MAIN_MODEL,
    MARKS,
    THESIS,
    TREE,
    adjusted,
    any_contrasts,
    why_nothing,
)

SECOND = ", second plan"  # ends the names of that plan's families
# The models whose three comparisons each plan named beforehand.
_PRIMARY = {"": [MAIN_MODEL], SECOND: [MAIN_MODEL, "fine-tuned bert"]}
SIZES = {
    "primary": 20,
    "secondary": 36,
    "controls": 33,
    f"primary{SECOND}": 17,
    f"secondary{SECOND}": 42,
    f"controls{SECOND}": 40,
}


def in_families(
    runs: pd.DataFrame, margin: float = 0.01, score: str | None = None, controls: bool = False
) -> pd.DataFrame:
    """`contrasts` of many corpora, each adjusted within its own Holm `family`.

    The published study has the families of its two plans, at their full size even if only some of
    its runs are given. Any other corpus is judged alone, as the notebook that ran it judged it: the
    models that were ablated on it are a family, and the rest another.

    Args:
        runs: A table from `sweep` or `load_runs`.
        margin: The largest difference that does not matter.
        score: As for `contrasts`.
        controls: As for `contrasts`.

    Returns:
        The table of `contrasts`, with the column `family`.
    """
    published = _published()
    keys = ["run", "corpus"]
    is_published = runs.set_index(keys).index.isin(published.set_index(keys).index)
    ours = any_contrasts(runs[is_published], margin, controls, score, None)
    tables = [_each_adjusted(ours.assign(family=_as_planned(ours, published, controls)), SIZES)]
    for corpus, own in runs[~is_published].groupby("corpus", sort=False):
        table = any_contrasts(own, margin, controls, score, None)
        ablated = table["model"].isin(table.loc[table["adding"] != TREE, "model"])
        family = np.where(ablated, corpus, f"{corpus}, other models")
        tables.append(_each_adjusted(table.assign(family=family), {}))
    found = [table for table in tables if len(table)]
    if not found and not controls:
        raise GrandmaError(why_nothing(runs))
    return pd.concat(found or tables, ignore_index=True)


def _each_adjusted(table: pd.DataFrame, planned: dict[str, int]) -> pd.DataFrame:
    """The table with each family adjusted alone, for its planned size if it has one."""
    families = [adjusted(rows, planned.get(name, 0)) for name, rows in table.groupby("family")]
    return pd.concat(families).sort_index() if families else table


def _published() -> pd.DataFrame:
    """Each published run's key, corpus and model, and whether it is of the `second` plan."""
    tables = []
    for file in (bundled("figures") / "study").rglob("*_runs.csv"):
        runs = pd.read_csv(file, usecols=["run", "corpus", "model", "finetune"], dtype={"run": str})
        tables.append(runs.assign(model=display_names(runs), second=file.parent.name == "second"))
    return pd.concat(tables)


def _as_planned(table: pd.DataFrame, published: pd.DataFrame, controls: bool) -> list[str]:
    """Each comparison's family. It belongs to the plan under which its model met its corpus."""
    second = published[published["second"]]
    of_second = set(zip(second["corpus"], second["model"], strict=True))
    families = []
    for corpus, model, adding in table[["corpus", "model", "adding"]].to_numpy():
        plan = SECOND if (corpus, model) in of_second else ""
        plain, joined, _ = model.partition("+")
        questions = [TREE, THESIS] if joined else [MARKS]
        if controls:
            families.append(f"controls{plan}")
        elif plain in _PRIMARY[plan] and adding in questions:
            families.append(f"primary{plan}")
        else:
            families.append(f"secondary{plan}")
    return families
