"""How well the rules name the constructions, from figures/construction_*.csv."""

from collections.abc import Callable
from functools import partial

import pandas as pd

import grandma_lib as gl
from publishing.cells import published


def _scored(trees: str) -> pd.DataFrame:
    table = published("construction_scores").query("trees == @trees")
    return table.assign(right=table["marks"] * (table["label"] == table["predicted"]))


def _fraction(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.0%})" if total else "none"


def accuracy() -> pd.DataFrame:
    gold = _scored("gold")
    parts = {"All marks, gold trees": gold}
    for mark in ("comma", "semicolon", "colon", "dash"):
        parts[f"The {mark}, gold trees"] = gold[gold["mark"] == mark]
    parts["MCTB's marks, gold trees"] = gold[gold["treebank"] == "MCTB"]
    for parser in ("base", "masc"):
        parts[f"MCTB's marks, trees by `{parser}`"] = _scored(parser)
    rows = []
    for name, part in parts.items():
        right, total = part["right"].sum(), part["marks"].sum()
        low, high = gl.share_interval(right / total, total)
        rows.append([name, _fraction(right, total), f"{low:.0%} to {high:.0%}"])
    return pd.DataFrame(rows, columns=["marks", "right", "95% interval"])


def by_class(commas: bool) -> pd.DataFrame:
    gold = _scored("gold")
    gold = gold[(gold["mark"] == "comma") == commas]
    counts = pd.DataFrame(
        {
            "right": gold.groupby("label")["right"].sum(),
            "labelled": gold.groupby("label")["marks"].sum(),
            "predicted": gold.groupby("predicted")["marks"].sum(),
        }
    )
    counts = counts.fillna(0).astype(int).sort_values("labelled", ascending=False, kind="stable")
    rows = [
        [name, _fraction(right, predicted), _fraction(right, labelled)]
        for name, right, labelled, predicted in counts.itertuples()
    ]
    return pd.DataFrame(rows, columns=["construction", "precision", "recall"])


def coverage() -> pd.DataFrame:
    rows = [
        [
            row.source,
            row.trees if row.trees == "gold" else f"`{row.trees}`",
            f"{row.commas:,}",
            f"{row.unnamed / row.commas:.1%}",
            f"{row.commonest}, {row.commonest_count / row.commas:.0%}",
        ]
        for row in published("construction_coverage").itertuples()
    ]
    columns = ["texts", "trees", "commas", "unnamed", "commonest construction"]
    return pd.DataFrame(rows, columns=columns)


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "construction accuracy": accuracy,
    "comma classes": partial(by_class, commas=True),
    "other classes": partial(by_class, commas=False),
    "unnamed commas": coverage,
}
