"""A table of runs as studies, and the evidence that a study holds on a weighted sum of its arms."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.columns import need_columns
from grandma_lib.parsing import dependencies
from grandma_lib.study.details import predictions_of
from grandma_lib.study.per_row import Cells, Estimate, per_row
from grandma_lib.study.results import FIRST_COLUMNS
from grandma_lib.study.scores import SCORES
from grandma_lib.study.statistics import corrected

Arm = tuple[str, str]  # a model and a condition
Weights = dict[Arm, int]  # the sign of each arm in a difference
METHODS = ("per-row", "corrected")
_NEEDED = FIRST_COLUMNS[: FIRST_COLUMNS.index("versions")]


class Evidence(NamedTuple):
    """What the splits that some arms share say of their weighted sum."""

    splits: int
    estimate: Estimate
    method: str
    one_answer: bool = False  # whether an arm gave a single answer to every row, on most splits


class Arms:
    """Runs that share data, splits and settings, so that any two can be paired."""

    def __init__(self, runs: pd.DataFrame, score: str) -> None:
        self.runs = runs.dropna(subset=score).set_index(["model", "condition", "split"], drop=False)
        self.score = score
        self.scores = self.runs[score].unstack(["model", "condition"])
        self._said: dict[str, pd.DataFrame | None] = {}

    def evidence(self, weights: Weights, method: str | None) -> Evidence | None:
        """None if the arms share no split. With no `method`, per-row wherever it can be had."""
        if not set(weights) <= set(self.scores):
            return None
        paired = self.scores[list(weights)].dropna()
        sums = paired.to_numpy(dtype=float) @ list(weights.values())
        if len(sums) < 2:
            return Evidence(1, Estimate(sums[0], np.nan, np.nan), "") if len(sums) else None
        said = None if method == "corrected" else self._predictions(list(weights), paired.index)
        one_answer = said is not None and any(map(_gives_one_answer, said))
        if said and (strata := SCORES[self.score].strata):
            first = pd.concat(said[0], keys=range(len(sums)), names=["run"]).reset_index()
            right = [np.concatenate(list(map(_right, arm))) for arm in said]
            cells = Cells(
                value=np.array(list(weights.values())) @ right,
                run=first["run"].to_numpy(),
                group=pd.factorize(first["group"])[0],
                stratum=strata(pd.factorize(first["label"])[0]),
            )
            return Evidence(len(sums), per_row(cells), "per-row", one_answer)
        if method == "per-row":
            raise GrandmaError(
                f"The per-row interval needs each run's predictions, and a score that is a mean "
                f"over rows. These runs and {self.score} do not allow it; leave `method` out."
            )
        sizes = self.runs["n_train"].mean(), self.runs["n_test"].mean()
        return Evidence(len(sums), corrected(sums, *sizes), "corrected", one_answer)

    def _predictions(self, arms: list[Arm], splits: pd.Index) -> list[list[pd.DataFrame]] | None:
        """Each arm's predictions on each split, if all are at hand and know their groups."""
        found: list[list[pd.DataFrame]] = []
        for arm in arms:
            found.append([])
            for split in splits:
                run = self.runs.loc[(*arm, split)].to_dict()
                if run["run"] not in self._said:
                    self._said[run["run"]] = predictions_of(run)
                table = self._said[run["run"]]
                if table is None or table["group"].isna().any():
                    return None
                found[-1].append(table)
        return found


def _right(said: pd.DataFrame) -> np.ndarray:
    return (said["label"].to_numpy() == said["predicted"].to_numpy()).astype(float)


def _gives_one_answer(splits: list[pd.DataFrame]) -> bool:
    return sum(said["predicted"].nunique() == 1 for said in splits) >= len(splits) / 2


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
            _require_pairable(study, corpus)
            study = study.drop_duplicates(["model", "condition", "split"])
            which = f" ({number}: {study['profile'].iloc[0]}, {study['n_test'].iloc[0]:,} tested)"
            yield corpus + which if len(groups) > 1 else corpus, study


def _require_pairable(study: pd.DataFrame, corpus: str) -> None:
    for kind in ("vectors", "parser", "encoder"):
        names = [name for name in study[kind].dropna() if not name.startswith(dependencies.MODEL)]
        if len({name.split("@")[-1] for name in names}) > 1:
            raise GrandmaError(
                f"The runs on {corpus!r} differ in their {kind}, so they cannot be paired. "
                "Give each set its own folder, or its own name in the corpus column."
            )
    if "code" in study:
        for (model, condition), arm in study.groupby(["model", "condition"]):
            if arm["code"].nunique() > 1:
                raise GrandmaError(
                    f"The runs of {model} ({condition}) come from different versions of your code, "
                    "so they cannot be pooled. Keep one version's runs, or give each its own name."
                )
