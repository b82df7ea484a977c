"""The questions that a table of runs can answer, each as a paired comparison."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError, choose
from grandma_lib.data.columns import need_columns
from grandma_lib.learn.baselines import BASELINES
from grandma_lib.parsing import dependencies
from grandma_lib.study.results import FIRST_COLUMNS
from grandma_lib.study.scores import SCORES
from grandma_lib.study.statistics import Comparison, compare, holm

Weights = dict[tuple[str, str], int]  # the sign of each model and condition in a difference
MARKS = "marks"
TREE = "the tree"
THESIS = "marks × tree (the thesis)"
_PRUNED = "marks, against pruned"
_NEEDED = FIRST_COLUMNS[: FIRST_COLUMNS.index("versions")]
_UNDECIDED = Comparison(np.nan, np.nan, np.nan, np.nan, np.nan, False)


def studies(runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The finished runs, in groups that share data, splits and settings, each with a title."""
    need_columns(runs, _NEEDED, "The table of runs", "Give the table from `sweep`.")
    runs = runs.dropna(subset="accuracy")
    runs = runs.assign(
        model=runs["model"].where(~runs["finetune"].astype(bool), "fine-tuned " + runs["model"]),
        shared=[str(json.loads(text) | {"finetune": None}) for text in runs["settings"]],
    )
    for corpus, of_corpus in runs.groupby("corpus", sort=False):
        groups = of_corpus.groupby(["data_hash", "shared"], sort=False)
        for number, (_, study) in enumerate(groups, 1):
            used = study.assign(parser=study["parser"].mask(_from_spacy(study["parser"])))
            for kind in ("vectors", "parser", "encoder"):
                if len({name.split("@")[-1] for name in used[kind].dropna()}) > 1:
                    raise GrandmaError(
                        f"The runs on {corpus!r} differ in their {kind}, so they cannot be paired. "
                        "Give each set its own folder, or its own name in the corpus column."
                    )
            _require_one_code(study)
            study = study.drop_duplicates(["model", "condition", "split"])
            which = f" ({number}: {study['profile'].iloc[0]}, {study['n_test'].iloc[0]:,} tested)"
            yield corpus + which if len(groups) > 1 else corpus, study


def _require_score(runs: pd.DataFrame, score: str) -> None:
    remedy = "Run its sweep again, or choose another score."
    need_columns(runs, [choose("score", score, SCORES)], "The table of runs", remedy)


def _from_spacy(parsers: pd.Series) -> pd.Series:
    return parsers.map(lambda name: str(name).startswith(dependencies.MODEL))


def _require_one_code(study: pd.DataFrame) -> None:
    """Refuse an arm whose runs come from two versions of a user's own model or condition."""
    if "code" in study:
        for (model, condition), arm in study.groupby(["model", "condition"]):
            if arm["code"].nunique() > 1:
                raise GrandmaError(
                    f"The runs of {model} ({condition}) come from different versions of your code, "
                    "so they cannot be pooled. Keep one version's runs, or give each its own name."
                )


def contrasts(
    runs: pd.DataFrame, margin: float = 0.01, controls: bool = False, score: str = "accuracy"
) -> pd.DataFrame:
    """What marks add, what the tree adds, and whether the tree adds more with marks.

    Args:
        runs: A table from `sweep` or `load_runs`.
        margin: The largest difference that does not matter: 0.01 is one point.
        controls: Whether to compare `kept` with each further condition instead.
        score: The column to compare.

    Returns:
        A row for each comparison. Verdicts follow p-values that are Holm-adjusted over the whole
        table. Arms that share only one split get no verdict.
    """
    _require_score(runs, score)
    rows = []
    found = []
    for title, study in studies(runs):
        scores = study.pivot(index="split", columns=["model", "condition"], values=score)
        sizes = study["n_train"].mean(), study["n_test"].mean()
        for model, question, weights in _questions(study, controls):
            if set(weights) <= set(scores) and len(paired := scores[list(weights)].dropna()):
                d = paired.to_numpy(dtype=float) @ list(weights.values())
                rows.append([title, model, question, len(d), d.mean()])
                found.append(compare(d, 0 * d, *sizes, margin) if len(d) > 1 else _UNDECIDED)
    adjusted = iter(holm([one.p_value for one in found if one is not _UNDECIDED]))
    for row, one in zip(rows, found, strict=True):
        final = one if one is _UNDECIDED else replace(one, p_value=next(adjusted))
        verdict = "no verdict (one split)" if one is _UNDECIDED else final.verdict
        row += [one.low, one.high, one.p_value, final.p_value, one.detectable, verdict]
    names = "corpus model adding splits difference low high p_value p_holm detectable verdict"
    return pd.DataFrame(rows, columns=names.split())


def _questions(study: pd.DataFrame, controls: bool) -> Iterator[tuple[str, str, Weights]]:
    for model, arms in study[~study["model"].isin(BASELINES)].groupby("model", sort=False):
        kept = (model, "kept")
        stripped = (model, "stripped")
        plain = model.removesuffix("+tree")
        if controls:
            for other in arms.drop_duplicates("run")["condition"].unique():
                if other not in ("kept", "stripped", "pruned"):
                    yield model, f"kept, against {other}", {kept: 1, (model, other): -1}
            continue
        yield model, MARKS, {kept: 1, stripped: -1}
        if plain != model:
            yield model, _PRUNED, {kept: 1, (model, "pruned"): -1}
            tree = {kept: 1, (plain, "kept"): -1}
            yield model, TREE, tree
            yield model, THESIS, tree | {stripped: -1, (plain, "stripped"): 1}


def summary(runs: pd.DataFrame, score: str = "accuracy") -> pd.DataFrame:
    """How well each arm did.

    Args:
        runs: A table from `sweep` or `load_runs`.
        score: The column to average.

    Returns:
        Each arm's mean score, with its corrected 95% interval where it has two splits or more.
    """
    _require_score(runs, score)
    rows = []
    for title, study in studies(runs):
        for arm, group in study.dropna(subset=score).groupby(["model", "condition"], sort=False):
            scores = group[score].to_numpy(float)
            sizes = group[["n_train", "n_test"]].mean()
            one = compare(scores, 0 * scores, *sizes) if len(scores) > 1 else _UNDECIDED
            low, high = np.clip([one.low, one.high], 0, 1)
            rows.append([title, *arm, len(scores), scores.mean(), low, high])
    columns = ["corpus", "model", "condition", "splits", score, "low", "high"]
    return pd.DataFrame(rows, columns=columns)
