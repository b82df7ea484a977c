"""Split a table of runs into studies, and estimate weighted sums of a study's arms.

An arm is one model under one condition. A difference between two arms is the sum with the weights
+1 and -1, and an interaction has four such weights.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grandma_lib.core.cache import key_of
from grandma_lib.core.errors import GrandmaError, choose, shortened
from grandma_lib.core.settings import PAPER_WORDS
from grandma_lib.data.columns import need_columns
from grandma_lib.parsing import dependencies
from grandma_lib.stats.intervals import Cells, Comparison, Estimate, corrected, judge, per_row
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.study.predictions import is_correct, predictions_of
from grandma_lib.study.records import SCORES, OwnCode, class_shares
from grandma_lib.study.tables import COLUMNS, FIRST_COLUMNS

Arm = tuple[str, str]  # a model and a condition
Weights = dict[Arm, int]  # the sign of each arm in a difference
METHODS = ("per-row", "corrected")
DOMINANT = 0.75  # a class with this share of the rows makes accuracy a poor guide
LEARNED = 0.2  # the least share of the majority's errors that a model must correct
_WHICH_MODEL = ["name", "settings", "vectors", "parser", "encoder"]
_NEEDED = FIRST_COLUMNS[: FIRST_COLUMNS.index("versions")]


class Evidence(NamedTuple):
    """What the splits that some arms share say of their weighted sum."""

    splits: int
    comparison: Comparison
    method: str  # that gave the interval, or "" if there is none


class RowResults(NamedTuple):
    """For each test row of one run: whether it was correct, its group, and its class."""

    correct: np.ndarray
    group: np.ndarray
    label: np.ndarray


class Arms:
    """Runs that share data, splits and settings, so that any two can be paired.

    With no `score`, it is balanced accuracy where one class dominates, and else accuracy.
    """

    def __init__(self, runs: pd.DataFrame, score: str | None) -> None:
        runs = runs.reindex(columns=runs.columns.union(COLUMNS, sort=False))
        self._results: dict[tuple[Arm, int], RowResults | None] = {}
        self._learned: dict[Arm, bool] = {}
        self.classes: dict[str, int] = {}  # each label that has been met, and its number
        self._shares = runs[["majority", "n_classes"]].astype(float).mean().to_dict()
        if np.isnan(self._shares["majority"]):  # a table from before these columns
            if (predictions := predictions_of(runs.iloc[0].to_dict())) is not None:
                self._shares = class_shares(predictions["label"].to_numpy())
        balanced = self._shares["majority"] >= DOMINANT and runs["balanced_accuracy"].notna().all()
        self.score = score or ("balanced_accuracy" if balanced else "accuracy")
        index = ["model", "condition", "split"]
        self.runs = runs.dropna(subset=self.score).set_index(index, drop=False).sort_index()
        self.scores = self.runs[self.score].unstack(["model", "condition"])

    @property
    def majority(self) -> float:
        """The score of always predicting the most common class; NaN where the table cannot tell."""
        share = self._shares["majority"]
        classes = self._shares["n_classes"]
        others = {"balanced_accuracy": 1 / classes, "macro_f1": 2 * share / (1 + share) / classes}
        return others.get(self.score, share)

    def learned(self, arms: Iterable[Arm]) -> bool:
        """Whether any of these arms `has_learned`."""
        return any(map(self._has_learned, arms))

    def _has_learned(self, arm: Arm) -> bool:
        if arm not in self._learned:
            score = self.evidence({arm: 1})
            self._learned[arm] = bool(score and has_learned(score.comparison, self.majority))
        return self._learned[arm]

    def read_by(self, arms: Iterable[Arm]) -> str:
        """How much of the texts these arms read. Runs that do not say so read 128 words."""
        extents = self.runs["read"].astype(object).fillna(f"the first {PAPER_WORDS} words")
        return max((extents.loc[arm].iloc[0] for arm in arms), key=len)

    def evidence(
        self, weights: Weights, method: str | None = None, margin: float = 0
    ) -> Evidence | None:
        """None if the arms share no split. With no `method`, per-row wherever that is possible."""
        if not set(weights) <= set(self.scores):
            return None
        paired = self.scores[list(weights)].dropna()
        sums = paired.to_numpy(dtype=float) @ list(weights.values())
        if not len(sums):
            return None
        mean_only = judge(Estimate(sums.mean(), np.nan, np.nan), margin)
        if self._cancel_out(weights):
            return Evidence(len(sums), replace(mean_only, withheld=Verdict.SAME_INPUT), "")
        if len(sums) == 1:
            return Evidence(1, replace(mean_only, withheld=Verdict.ONE_SPLIT), "")
        strata = SCORES[self.score].strata
        if strata and method != "corrected" and (cells := self.cells(weights)):
            estimate = per_row(cells._replace(stratum=strata(cells.stratum)))
            return Evidence(len(sums), judge(estimate, margin), "per-row")
        if method == "per-row":
            raise GrandmaError(
                f"The per-row interval needs each run's predictions, and a score that is a mean "
                f"over rows. These runs and {self.score} do not allow it; leave `method` out."
            )
        if self.runs["given_split"].eq(True).any():  # the corrected interval would be too narrow
            return Evidence(len(sums), replace(mean_only, withheld=Verdict.NO_PREDICTIONS), "")
        sizes = self.runs["n_train"].mean(), self.runs["n_test"].mean()
        return Evidence(len(sums), judge(corrected(sums, *sizes), margin), "corrected")

    def _cancel_out(self, weights: Weights) -> bool:
        """Whether each arm is set against one that is the same model on the same input."""
        totals: dict[tuple[object, ...], int] = defaultdict(int)
        for arm, weight in weights.items():
            run = self.runs.loc[arm].iloc[0]
            given = run["inputs"] if pd.notna(run["inputs"]) else run["run"]
            totals[tuple(map(str, [given, *run[_WHICH_MODEL]]))] += weight
        return not any(totals.values())

    def cells(self, weights: Weights) -> Cells | None:
        """The weighted sum on each test row of each shared split, with its class as its stratum.

        None unless every run's predictions are available, with their groups.
        """
        splits = self.scores[list(weights)].dropna().index
        by_arm = []
        for arm in weights:
            runs = [results for split in splits if (results := self._row_results(arm, split))]
            if len(runs) < len(splits):
                return None
            by_arm.append(runs)
        correct = [np.concatenate([run.correct for run in runs]) for runs in by_arm]
        first = by_arm[0]
        return Cells(
            value=np.array(list(weights.values()), dtype=float) @ correct,
            run=np.repeat(np.arange(len(first)), [len(run.correct) for run in first]),
            group=np.concatenate([run.group for run in first]),
            stratum=np.concatenate([run.label for run in first]),
        )

    def _row_results(self, arm: Arm, split: int) -> RowResults | None:
        if (arm, split) not in self._results:
            self._results[arm, split] = self._read_results(self.runs.loc[(*arm, split)].to_dict())
        return self._results[arm, split]

    def _read_results(self, run: dict[str, Any]) -> RowResults | None:
        predictions = predictions_of(run)
        if predictions is None or predictions["group"].isna().any():
            return None
        codes, labels = pd.factorize(predictions["label"])
        numbers = [self.classes.setdefault(label, len(self.classes)) for label in labels]
        return RowResults(
            correct=is_correct(predictions),
            group=predictions["group"].to_numpy(np.int32),
            label=np.array(numbers, np.int16)[codes],
        )


def has_learned(score: Comparison, majority: float) -> bool:
    """Whether a score is clearly better than the majority's, as far as either is known.

    Models that have learned nothing all score alike, which does not show that a change is harmless.
    """
    return not (score.difference < majority + LEARNED * (1 - majority) or score.low <= majority)


def studies(runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The finished runs, in groups that share data, splits and settings, each with a title."""
    need_columns(runs, _NEEDED, "The table of runs", "Give the table from `sweep`.")
    runs = runs.dropna(subset="accuracy")
    runs = runs.assign(
        model=display_names(runs),
        name=runs["model"],  # it stays, whatever an arm is called
        shared=[key_of(json.loads(text) | {"finetune": None}) for text in runs["settings"]],
    )
    for corpus, of_corpus in runs.groupby("corpus", sort=False):
        groups = of_corpus.groupby(["data_hash", "shared"], sort=False)
        sizes = [study["n_test"].iloc[0] for _, study in groups]
        for number, (_, study) in enumerate(groups, 1):
            _require_pairable(study, corpus)
            study = study.drop_duplicates(["model", "condition", "split"])
            size = f"{study['n_test'].iloc[0]:,.0f} tested"
            if len(groups) == 1:
                yield corpus, study
            elif len(set(sizes)) == len(sizes):
                yield f"{corpus} ({size})", study
            else:
                yield f"{corpus} ({number}: {study['profile'].iloc[0]}, {size})", study


def display_names(runs: pd.DataFrame) -> pd.Series:
    """What tables and figures call the model of each run."""
    return runs["model"].mask(runs["finetune"].astype(bool), "fine-tuned " + runs["model"])


def _require_pairable(study: pd.DataFrame, corpus: str) -> None:
    for kind in ("vectors", "parser", "encoder"):
        names = [name for name in study[kind].dropna() if not name.startswith(dependencies.MODEL)]
        if len({name.split("@")[-1] for name in names}) > 1:
            raise GrandmaError(
                f"The runs on {corpus!r} differ in their {kind}, so they cannot be paired. "
                "Give each set its own folder, or its own name in the corpus column."
            )
    if "code" not in study:
        return
    versions = study["code"].map(lambda cell: OwnCode.from_cell(cell).model)
    by_model = versions.groupby(study["model"].str.removesuffix("+tree")).nunique()
    by_arm = study.groupby(["model", "condition"])["code"].nunique().groupby("model").max()
    for model, count in [*by_model.items(), *by_arm.items()]:
        if count > 1:
            raise GrandmaError(
                f"The runs of {model} may come from different versions of your code, so they "
                "cannot be pooled. Make them in one sweep, give `add_model` a `version`, or give "
                "each version its own name."
            )


def check_request(runs: pd.DataFrame, score: str | None, method: str | None) -> None:
    """Refuse anything but a table of runs, a score that it has, and a known method."""
    if not isinstance(runs, pd.DataFrame):
        raise GrandmaError(f"runs is {shortened(runs)}; give a table from `sweep` or `load_runs`.")
    remedy = "Give the table from `sweep`, or choose another score."
    need_columns(runs, [choose("score", score or "accuracy", SCORES)], "The table of runs", remedy)
    if method is not None:
        choose("method", method, METHODS)
