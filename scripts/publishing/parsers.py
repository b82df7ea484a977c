"""The parsers' scores, from figures/parser_scores.csv."""

import pandas as pd

from grandma_lib.core.settings import PARSERS
from publishing.cells import grid, published

# F1 on reviews and on dialogue, as Guo et al. (2025) report them.
_OTHERS_ON_MCTB = {
    "Kitaev and Klein (2018)": (84.3, 86.1),
    "Li et al. (2023)": (85.6, 87.6),
    "GPT-4, counting only its well-formed trees": (75.6, 77.6),
}


def scores(measures: dict[str, str]) -> pd.DataFrame:
    """Some of the stored measures, each under a plainer name, with a column for each parser."""
    table = published("parser_scores").set_index("measure").loc[list(measures)].reset_index()
    table = table.assign(
        measure=table["measure"].map(measures), items=table["items"].map("{:,}".format)
    )
    cells = [f"{score + 1e-9:.1f}" for score in table["score"]]  # a stored 96.55 is 96.6
    wide = grid(
        table.assign(parser="`" + table["parser"] + "`"), ["measure", "items"], "parser", cells
    )
    return wide[["measure", "items", *sorted(wide.columns[2:])]]


def scores_of(prefix: str) -> pd.DataFrame:
    measures = published("parser_scores")["measure"].unique()
    return scores({m: m.removeprefix(prefix) for m in measures if m.startswith(prefix)})


def on_masc() -> pd.DataFrame:
    names = {
        "F1 with marks": "Sentences",
        "F1 without marks": "Stripped",
        "F1 in lower case": "In lower case",
        "vocative F1 with marks": "Their vocatives alone",
        "vocative F1 without marks": "Their vocatives, stripped",
        "F1 on stripped passages": "Stripped passages of several sentences",
    }
    return scores(names)


def hard_cases() -> pd.DataFrame:
    measures = published("parser_scores")["measure"].unique()
    wanted = [m for m in measures if m.startswith("% of pairs") or "garden" in m]
    return scores({m: m.removeprefix("% of ").capitalize() for m in wanted})


def mctb() -> pd.DataFrame:
    score = published("parser_scores").set_index(["parser", "measure"])["score"]
    rows = []
    for parser in PARSERS:
        for words, which in {"": "", ", without NML": ", NML removed"}.items():
            cells = [
                f"{d} F1 {side} marks{which}"
                for d in ("review", "dialogue")
                for side in ("with", "without")
            ]
            rows.append([f"`{parser}`{words}", *(f"{score[parser, cell]:.1f}" for cell in cells)])
    for name, (review, dialogue) in _OTHERS_ON_MCTB.items():
        rows.append([name, str(review), "", str(dialogue), ""])
    return pd.DataFrame(rows, columns=["parser", "reviews", "stripped", "dialogue", "stripped "])
