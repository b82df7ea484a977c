"""The one phrasebook: every computed sentence about a comparison comes from here."""

from typing import Any

import pandas as pd

from grandma_lib.data.columns import need_columns
from grandma_lib.show.page import Shown, listed, say
from grandma_lib.stats.arms import LEARNED_LITTLE, NO_PREDICTIONS, ONE_SPLIT, SAME_INPUT
from grandma_lib.stats.contrasts import MARKS, PRUNED, THESIS, TREE
from grandma_lib.study.records import WHOLE

_QUESTIONS = {
    MARKS: "punctuation adds",
    TREE: "the tree adds",
    PRUNED: "punctuation adds, against pruned,",
    THESIS: "the tree's extra gain with marks is",
}
_REASONS = {
    ONE_SPLIT: "One split cannot tell a gain from luck. Ask for more `splits`.",
    SAME_INPUT: "Both arms were given the very same input, so nothing was tested.",
    NO_PREDICTIONS: "On a given split, only the per-row interval can be trusted.",
    LEARNED_LITTLE: "A model that has learned little or nothing scores alike with any input, so "
    "this says nothing about the marks or the tree. Give it more rows or more epochs.",
}
_FOUND = ("helps", "hurts")


def meaning(row: Any) -> str:
    """The verdict of a comparison, in plain words."""
    if row.verdict in _FOUND and row.within_margin:
        return f"{row.verdict}, but too little to matter"
    return "too small to matter" if row.verdict == "equivalent" else row.verdict


def grounds(row: Any) -> str:
    """What a verdict rests on, where its 95% interval does not show that."""
    if row.within_margin:
        return f"Its 90% interval, {span(row.low_90, row.high_90)}, lies inside the margin."
    if row.verdict != "inconclusive" or pd.isna(row.low):
        return ""
    if row.low > 0 or row.high < 0:
        return "Among so many comparisons, an interval that just misses zero could be luck."
    return "The interval holds both zero and an effect that matters; more texts would narrow it."


def in_points(difference: float, low: float, high: float) -> str:
    """A difference between shares, and its interval, as in "+1.2 points (+0.4 to +2.0)"."""
    return f"{signed(difference)} points ({span(low, high) or 'no interval'})"


def span(low: float, high: float) -> str:
    """An interval in points, or nothing if there is none."""
    return "" if pd.isna(low) else f"{signed(low)} to {signed(high)}"


def signed(share: float) -> str:
    """A difference between shares, in points. A small loss is −0.0, so that an interval which
    takes in zero shows it."""
    points = 0.0 if abs(share) < 1e-12 else 100 * share  # a rounding error's sign means nothing
    return f"{points:+.1f}".replace("-", "−")


def score_name(contrasts: pd.DataFrame) -> str:
    """What a table's points are points of."""
    return " or ".join(name.replace("_", " ") for name in contrasts["score"].unique())


def in_words(contrasts: pd.DataFrame) -> pd.DataFrame:
    """A table of contrasts for people to read. What matters comes first, for a narrow screen."""
    return pd.DataFrame(
        {
            "comparison": f"{row.corpus}, {row.model}: {row.adding}",
            "verdict": meaning(row),
            "points": in_points(row.difference, row.low, row.high).replace(" points", ""),
            "model; majority": f"{row.model_score:.1%}; {row.majority:.1%}",
        }
        for row in contrasts.itertuples()
    )


def verdict(contrasts: pd.DataFrame) -> Shown:
    """Put comparisons into words, the first as the headline.

    Args:
        contrasts: A table from `contrasts`, or some of its rows.

    Returns:
        A sentence for each, and then what the verdicts rest on.
    """
    need_columns(
        contrasts, ["adding", "verdict", "read"], "The table", "Give one from `contrasts`."
    )
    if contrasts.empty:
        return say("These runs hold no such comparison.")
    lines = []
    for row in contrasts.itertuples():
        question = _QUESTIONS.get(row.adding, f"{row.adding}, gains")
        size = in_points(row.difference, row.low, row.high)
        lines.append(f"For {row.model} on {row.corpus}, {question} {size}: {meaning(row)}.")
        lines[-1] = f"{lines[-1]} {grounds(row)}".strip()
    return say(*lines, *basis(contrasts))


def basis(contrasts: pd.DataFrame) -> list[str]:
    """Why any verdict is withheld, and what the models scored."""
    reasons = [
        why for one, why in _REASONS.items() if f"no verdict ({one})" in set(contrasts["verdict"])
    ]
    scales = [_scale(rows) for _, rows in contrasts.groupby("corpus", sort=False)]
    return [*reasons, *scales]


def _scale(rows: pd.DataFrame) -> str:
    """What the models of one corpus scored, and what they were given."""
    first = rows.iloc[0]
    models = rows.drop_duplicates("model")
    scores = listed([f"{row.model} scores {row.model_score:.1%}" for row in models.itertuples()])
    floor = f"{first.majority:.1%}" if pd.notna(first.majority) else "a share that was not stored"
    sentences = [
        f"On {first.corpus}, in {score_name(rows)}, {scores}. The majority, which always names "
        f"the commonest class, scores {floor}."
    ]
    for read, readers in models[models["read"] != WHOLE].groupby("read"):
        sentences.append(f"The verdict on {listed(list(readers['model']))} rests on {read}.")
    if pd.notna(first.group):
        sentences.append(f"Rows that share their {first.group} stayed on one side of each split.")
    return " ".join(sentences)
