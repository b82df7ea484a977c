"""Comparisons in words. Every computed sentence about one comes from here."""

from typing import Any

import pandas as pd

from grandma_lib.data.columns import need_columns
from grandma_lib.learn.baselines import BASELINES
from grandma_lib.show.page import Shown, listed, say
from grandma_lib.stats.contrasts import AGAINST, MARKS, PRUNED, THESIS, TREE
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.study.records import WHOLE

_QUESTIONS = {
    MARKS: "punctuation adds",
    TREE: "the tree adds",
    PRUNED: "compared with pruning the marks after parsing, punctuation adds",
    THESIS: "the tree's gain with marks minus its gain without them is",
}
MANY_COMPARISONS = (
    "This interval excludes zero, but not by enough once we allow for making several comparisons "
    "(Holm's correction)."
)


def matters(row: Any) -> bool:
    """Whether a comparison found an effect that may be larger than the margin."""
    return Verdict(row.verdict).is_effect and not row.within_margin


def meaning(row: Any) -> str:
    """The verdict of a comparison, in plain words. `reasons` explains any that is withheld."""
    verdict = Verdict(row.verdict)
    if verdict.is_effect and row.within_margin:
        return f"{verdict}, but too little to matter"
    return "too small to matter" if verdict == Verdict.EQUIVALENT else verdict.word


def excludes_zero(row: Any) -> bool:
    """Whether a row's 95% interval lies wholly on one side of zero."""
    return row.low > 0 or row.high < 0


def grounds(row: Any) -> str:
    """What a verdict rests on, where its 95% interval does not show that."""
    if row.within_margin:
        return f"Its 90% interval, {span(row.low_90, row.high_90)}, lies inside the margin."
    if Verdict(row.verdict).is_effect or pd.isna(row.low):
        return ""
    if excludes_zero(row):
        return MANY_COMPARISONS
    if row.verdict == Verdict.INCONCLUSIVE:
        return "The interval includes both zero and an effect that matters; more texts would help."
    return ""


def in_points(difference: float, low: float, high: float) -> str:
    """A difference between shares, and its interval, as in "+1.2 points (+0.4 to +2.0)"."""
    return f"{points(difference)} ({span(low, high) or 'no interval'})"


def points(difference: float) -> str:
    """An estimate, as in "+1.2 points". Unlike the end of an interval, it is never −0.0."""
    return f"{signed(round(difference, 3))} points"


def span(low: float, high: float) -> str:
    """An interval in points, or nothing if there is none."""
    return "" if pd.isna(low) else f"{signed(low)} to {signed(high)}"


def signed(share: float) -> str:
    """A difference between shares, in points. A small loss is −0.0, so that an interval which
    includes zero shows it."""
    size = 0.0 if abs(share) < 1e-12 else 100 * share  # a rounding error's sign means nothing
    return f"{size:+.1f}".replace("-", "−")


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
        condition = row.adding.removeprefix(AGAINST)
        control = f"compared with the condition {condition}, keeping every mark adds"
        question = _QUESTIONS.get(row.adding, control)
        size = in_points(row.difference, row.low, row.high)
        sentence = f"For {row.model} on {row.corpus}, {question} {size}: {meaning(row)}."
        lines.append(f"{sentence} {grounds(row)}".strip())
    return say(*lines, *reasons(contrasts), *scales(contrasts))


def reasons(contrasts: pd.DataFrame, question: str = "Why no verdict?") -> list[str]:
    """Each reason for withholding a verdict in this table, given once and with its remedy."""
    withheld = contrasts[[bool(Verdict(one).reason) for one in contrasts["verdict"]]]
    sentences = []
    for name, rows in withheld.groupby("verdict", sort=False):
        opening = question
        if len(rows) < len(withheld):  # there are other reasons too
            subjects = (f"{row.model} on {row.corpus} ({row.adding})" for row in rows.itertuples())
            opening = f"Why no verdict for {listed(list(subjects))}?"
        sentences.append(f"{opening} {Verdict(name).reason} {_remedy(Verdict(name), rows)}".strip())
    return sentences


def _remedy(verdict: Verdict, rows: pd.DataFrame) -> str:
    if verdict == Verdict.ONE_SPLIT:
        return "Ask for more `splits`."
    if verdict != Verdict.LEARNED_LITTLE:
        return ""
    remedy = (
        "Check the text and label columns, add more rows, or merge rare classes with `mapping`."
    )
    if rows["model"].isin(list(BASELINES)).all():
        return remedy
    return f"{remedy} A neural network may also need more `epochs`."


def scales(contrasts: pd.DataFrame) -> list[str]:
    """For each corpus, what its models scored."""
    return [_scale(rows) for _, rows in contrasts.groupby("corpus", sort=False)]


def _scale(rows: pd.DataFrame) -> str:
    """What the models of one corpus scored, and what they were given."""
    first = rows.iloc[0]
    models = rows.drop_duplicates("model")
    scores = listed([f"{row.model_score:.1%} for {row.model}" for row in models.itertuples()])
    sentences = [f"The {score_name(rows)} on {first.corpus} is {scores}."]
    if pd.notna(first.majority):
        sentences.append(f"Always predicting the most common class scores {first.majority:.1%}.")
    for read, readers in models[models["read"] != WHOLE].groupby("read"):
        sentences.append(f"The verdict on {listed(list(readers['model']))} rests on {read}.")
    if pd.notna(first.group):
        sentences.append(f"Texts with the same {first.group} stayed on one side of each split.")
    return " ".join(sentences)
