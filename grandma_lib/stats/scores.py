"""How well each arm did: as a table to compute with, and as the paper's table to print."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.settings import DEFAULTS, PAPER_WORDS, RECORDED_IF_CHANGED
from grandma_lib.stats.arms import Arm, Arms, check_request, studies

_NOT_RUN = "not run"
_STARRED = "splits of a cell with *"


def summary(runs: pd.DataFrame, score: str = "accuracy", method: str | None = None) -> pd.DataFrame:
    """How well each arm did.

    Args:
        runs: A table from `sweep` or `load_runs`.
        score: The column to average.
        method: As for `contrasts`.

    Returns:
        Each arm's mean score and, with two splits or more, its 95% interval and its `method`.
    """
    check_request(runs, score, method)
    rows = []
    for title, study in studies(runs):
        arms = Arms(study, score)
        for arm in dict.fromkeys(zip(study["model"], study["condition"], strict=True)):
            if evidence := arms.evidence({arm: 1}, method):
                found = evidence.comparison
                low, high = np.clip([found.low, found.high], 0, 1)
                mean = found.difference
                rows.append([title, *arm, evidence.splits, mean, low, high, evidence.method])
    columns = ["corpus", "model", "condition", "splits", score, "low", "high", "method"]
    return pd.DataFrame(rows, columns=columns)


def results_table(runs: pd.DataFrame, score: str | None = None) -> pd.DataFrame:
    """The paper's main table: each model's score on each corpus, kept and stripped.

    Args:
        runs: A table from `sweep` or `load_runs`.
        score: The column to give. By default accuracy, balanced where one class dominates.

    Returns:
        A row for each model and condition, and a column for each corpus. A cell gives the score in
        per cent, ± the half-width of its 95% interval, or the interval's ends if it reaches 0 or
        100. The last rows give the score, and each setting in which the columns differ. A cell with
        fewer splits than others in its column has a star, and a last row says how many.
    """
    check_request(runs, score, None)
    cells: dict[str, dict[Arm, str]] = {}
    settings = {}
    for title, study in studies(runs[runs["condition"].isin(["kept", "stripped", "pruned"])]):
        arms = Arms(study, score)
        found = dict.fromkeys(zip(study["model"], study["condition"], strict=True))
        cells[title] = {arm: _with_interval(arms, arm) for arm in found}
        settings[title] = _settings_of(study) | {"score": arms.score.replace("_", " ")}
        counts = arms.scores.count()
        fewer = counts[counts < counts.max()]
        for arm in fewer.index:
            cells[title][arm] += "*"
        if len(fewer):
            settings[title][_STARRED] = " or ".join(map(str, sorted(set(fewer))))
    if not cells:
        raise GrandmaError("These runs hold no finished arm that is kept, stripped or pruned.")
    rows = list(dict.fromkeys(arm for column in cells.values() for arm in column))
    models = [model for model, _ in rows]
    rows.sort(key=lambda arm: (models.index(arm[0]), arm[1]))
    table = [[*arm, *(column.get(arm, _NOT_RUN) for column in cells.values())] for arm in rows]
    for name, values in pd.DataFrame(settings).iterrows():
        if values.nunique() > 1 or name in ("score", _STARRED):
            table.append([f"({name})", "", *values.fillna("")])
    return pd.DataFrame(table, columns=["model", "condition", *cells])


def _with_interval(arms: Arms, arm: Arm) -> str:
    if not (evidence := arms.evidence({arm: 1})):
        return _NOT_RUN
    found = evidence.comparison
    score = f"{100 * found.difference:.1f}"
    if pd.isna(found.high):
        return score
    if found.low < 0 or found.high > 1:  # a half-width would suggest impossible scores
        return f"{score} ({100 * max(0, found.low):.1f} to {100 * min(1, found.high):.1f})"
    return f"{score} ± {100 * (found.high - found.difference):.1f}"


def _settings_of(study: pd.DataFrame) -> dict[str, str]:
    """What the runs of one study share. Those that do not say so read 128 words."""
    found: dict[str, Any] = {"max_words": PAPER_WORDS}
    found |= {name: DEFAULTS[name] for name in RECORDED_IF_CHANGED}
    found |= json.loads(study["settings"].iloc[0])
    found |= {"max_words": found["max_words"] or "all", "splits": study["split"].nunique()}
    del found["finetune"]  # the model's name says it
    for kind in ("vectors", "parser", "encoder"):
        names = study[kind][study["name"] != "sedt_lstm"] if kind == "parser" else study[kind]
        for name in names.dropna()[:1]:
            found[kind] = Path(name.partition("@")[0]).name
    return {name: str(value) for name, value in found.items()}
