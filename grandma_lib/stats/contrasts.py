"""The questions that a table of runs can answer, each as a paired comparison."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError, choose, shortened
from grandma_lib.core.settings import settings_for
from grandma_lib.stats.arms import Arms, Weights, check_request, studies
from grandma_lib.stats.intervals import Comparison, holm
from grandma_lib.stats.verdicts import ALPHA, Verdict

MARKS = "marks"
TREE = "the tree"
THESIS = "marks × tree (the thesis)"
PRUNED = "marks, against pruned"
AGAINST = "kept, against "  # followed by the name of a further condition
MAIN_MODEL = "bigru_attn"
COLUMNS = (
    "corpus model adding splits difference low high verdict p_value p_holm detectable "
    "within_margin method low_90 high_90 score model_score majority learned read group"
).split()


def contrasts(
    runs: pd.DataFrame,
    margin: float = 0.01,
    controls: bool = False,
    score: str | None = None,
    method: str | None = None,
) -> pd.DataFrame:
    """What marks add, what the tree adds, and whether the tree adds more with marks.

    Args:
        runs: A table from `sweep` or `load_runs`.
        margin: The largest difference that does not matter: 0.01 is one point.
        controls: Whether to compare `kept` with each further condition instead.
        score: The column to compare. By default accuracy or, where one class has three quarters
            of the rows, balanced accuracy.
        method: "per-row" or "corrected". By default, per-row wherever the runs' predictions are
            available and the score allows it.

    Returns:
        A row for each comparison, with its 95% interval and the `method` that gave it. Verdicts
        follow p-values that are Holm-adjusted over the whole table. `within_margin` says that the
        difference, real or not, is too small to matter: its 90% interval, `low_90` to `high_90`,
        lies inside the margin. `model_score` and `majority` give the scale, and `read` says how
        much of the texts was read. Where there is no verdict, the reason stands in its place.
    """
    table = any_contrasts(runs, margin, controls, score, method)
    if table.empty and not controls:
        raise GrandmaError(why_nothing(runs))
    return table


def any_contrasts(
    runs: pd.DataFrame, margin: float, controls: bool, score: str | None, method: str | None
) -> pd.DataFrame:
    """Like `contrasts`, but the table may be empty."""
    check_request(runs, score, method)
    margin = settings_for(margin=margin).margin
    rows = []
    for title, study in studies(runs):
        arms = Arms(study, score)
        for model, question, weights in _questions(study, controls):
            if found := compared(arms, weights, margin, method):
                rows.append({"corpus": title, "model": model, "adding": question} | found)
    return adjusted(pd.DataFrame(rows, columns=COLUMNS))


def compared(
    arms: Arms, weights: Weights, margin: float, method: str | None
) -> dict[str, Any] | None:
    """One row of a table of contrasts, before adjustment. None if the arms share no split."""
    if not (evidence := arms.evidence(weights, method, margin)):
        return None
    largest_possible = sum(weight for weight in weights.values() if weight > 0)
    found = evidence.comparison.clipped(largest_possible)
    learned = arms.learned(weights)
    return vars(found) | {
        "verdict": found.verdict.value,
        "within_margin": found.within_margin and learned,
        "splits": evidence.splits,
        "method": evidence.method,
        "score": arms.score,
        "model_score": arms.scores[next(iter(weights))].mean(),
        "majority": arms.majority,
        "learned": learned,
        "read": arms.read_by(weights),
        "group": arms.runs["group"].iloc[0],
    }


def why_nothing(runs: pd.DataFrame) -> str:
    """What to tell someone whose runs hold no comparison."""
    finished = runs.dropna(subset="accuracy")
    arms = finished[["model", "condition"]].drop_duplicates().to_dict("records")
    cause = "These runs hold no model both kept and stripped, and none with and without the tree."
    if len(arms) < 2:
        return f"{cause} Sweep both conditions."
    remedy = f"To compare two of their arms, call gl.contrast(runs, {arms[0]}, {arms[1]})."
    if runs["condition"].nunique() > 1:
        remedy += " With controls=True, kept is compared with each further condition."
    return f"{cause} {remedy}"


def adjusted(table: pd.DataFrame, planned: int = 0) -> pd.DataFrame:
    """Comparisons with the verdicts that they get as one Holm family.

    If more were `planned`, those that are absent count as having found nothing.
    """
    tested = np.array([Verdict(one).was_tested for one in table["verdict"]], dtype=bool)
    p_values = table["p_value"].where(tested).astype(float)
    p_holm = p_values.copy()
    absent = [1.0] * (planned - tested.sum())
    p_holm[tested] = holm([*p_values[tested], *absent])[: tested.sum()]
    table = table.assign(p_value=p_values, p_holm=p_holm)
    verdicts = [_adjusted_verdict(row).value for row in table.itertuples()]
    return table.assign(verdict=pd.Series(verdicts, table.index, dtype=str))


def _adjusted_verdict(row: Any) -> Verdict:
    if not Verdict(row.verdict).was_tested:
        return Verdict(row.verdict)
    verdict = Verdict.of(row.difference, row.p_holm, row.within_margin)
    return verdict if verdict.is_effect or row.learned else Verdict.LEARNED_LITTLE


def contrast(
    runs: pd.DataFrame,
    first: Mapping[str, Any],
    second: Mapping[str, Any],
    margin: float = 0.01,
    score: str | None = None,
) -> Comparison:
    """Compare any two arms that were run on the same rows and splits.

    Args:
        runs: A table from `sweep` or `load_runs`.
        first: The values that pick one arm out of it, such as `{"model": "bert"}`.
        second: Those of the other arm.
        margin: The largest difference that does not matter.
        score: As for `contrasts`.

    Returns:
        The first minus the second, as from `compare`, but with the per-row interval.
    """
    check_request(runs, score, None)
    pair = [_arm(runs, picked) for picked in (first, second)]
    for column, cause in {"data_hash": "other rows", "seed": "other splits"}.items():
        if pair[0][column].iloc[0] != pair[1][column].iloc[0]:
            raise GrandmaError(
                f"{dict(first)} and {dict(second)} were run on {cause}, so they cannot be paired. "
                "Sweep both on one corpus, with one seed."
            )
    both = pd.concat([pair[0].assign(model="first"), pair[1].assign(model="second")])
    weights = {("first", ""): 1, ("second", ""): -1}
    found = compared(Arms(both.assign(condition=""), score), weights, margin, None)
    if found is None:
        raise GrandmaError(
            f"{dict(first)} and {dict(second)} share no split. Sweep both on the same."
        )
    if not found["learned"] and not found["p_value"] < ALPHA:
        found["withheld"] = found["withheld"] or Verdict.LEARNED_LITTLE
    found["first"], found["second"] = (_name_of(picked) for picked in (first, second))
    return Comparison(**{field.name: found[field.name] for field in fields(Comparison)})


def _name_of(picked: Mapping[str, Any]) -> str:
    return "[" + ", ".join(f"{column}={value}" for column, value in picked.items()) + "]"


def _arm(runs: pd.DataFrame, picked: Mapping[str, Any]) -> pd.DataFrame:
    """The runs with these values. A parser, vectors or an encoder may go by its name alone."""
    arm = runs.dropna(subset="accuracy")
    for column, value in picked.items():
        cells = arm[choose("column", column, runs.columns)]
        without_digests = cells.astype(str).str.split("@").str[0]
        arm = arm[(cells == value) | (without_digests == Path(str(value)).name)]
    if arm.empty:
        raise GrandmaError(f"No finished run has {dict(picked)}. Check the table's values.")
    for column in "corpus model condition data_hash settings vectors parser encoder code".split():
        if column in arm and arm[column].nunique() > 1:
            values = shortened(list(arm[column].unique()))
            raise GrandmaError(
                f"{dict(picked)} fits several arms. Add their {column}, one of {values}."
            )
    return arm.drop_duplicates("split").assign(name=arm["model"])


def _questions(study: pd.DataFrame, controls: bool) -> Iterator[tuple[str, str, Weights]]:
    reading = study[study["model"] != "majority"]  # it reads no text, so marks cannot matter to it
    for model, arms in reading.groupby("model", sort=False):
        kept = (model, "kept")
        stripped = (model, "stripped")
        plain = model.partition("+")[0]
        if controls:
            others = [one for one in arms["condition"].unique() if one not in ("kept", "stripped")]
            pruned_is_asked = plain != model or "stripped" in set(arms["condition"])
            for other in others:
                if other != "pruned" or not pruned_is_asked:
                    yield model, AGAINST + other, {kept: 1, (model, other): -1}
            continue
        yield model, MARKS, {kept: 1, stripped: -1}
        if plain != model:
            yield model, PRUNED, {kept: 1, (model, "pruned"): -1}
            tree = {kept: 1, (plain, "kept"): -1}
            yield model, TREE, tree
            yield model, THESIS, tree | {stripped: -1, (plain, "stripped"): 1}
