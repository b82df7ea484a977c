"""How far a change of marks moves a model, alone and against controls."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from grandma_lib.core import cache
from grandma_lib.core.progress import progress
from grandma_lib.learn.classifier import Classifier
from grandma_lib.study.statistics import wilson

CONTROLS = {"same": "a harmless change of marks", "shorter": "a deleted word"}
_VECTORS = ("text", "tree", "fused")
_RECIPE = 1  # part of each cached score's key


def distance(u: np.ndarray, v: np.ndarray) -> float:
    """One minus the cosine. Exactly zero for equal vectors."""
    u = u.astype(float)
    v = v.astype(float)
    return float(((u / np.linalg.norm(u) - v / np.linalg.norm(v)) ** 2).sum() / 2)


def probe(a: str, b: str, models: Classifier | Sequence[Classifier]) -> pd.DataFrame:
    """How far models move from one text to another.

    Args:
        a: One text.
        b: Another, as a rule with the same words and other marks.
        models: A trained model, or a list of them.

    Returns:
        A row for each model. Vectors move by cosine distance, and the prediction by the
        probability that changes class.
    """
    rows = []
    for model in models if isinstance(models, Sequence) else [models]:
        first, second = model.read([a, b])
        moved = {part: distance(v, second.vectors[part]) for part, v in first.vectors.items()}
        before = first.probabilities
        after = second.probabilities
        parts = [moved.get(part, np.nan) for part in _VECTORS]
        change = (before - after).abs().sum() / 2
        rows.append([model.model, model.condition, *parts, change, before.idxmax(), after.idxmax()])
    columns = ["model", "condition", *_VECTORS, "prediction", "says of a", "says of b"]
    return pd.DataFrame(rows, columns=columns)


def against_controls(pairs: pd.DataFrame, models: Sequence[Classifier]) -> pd.DataFrame:
    """For each model, trained and untrained, each of its vectors, each pair and each control:
    1 if the change of meaning moves the vector further than the control, and 0.5 for a tie."""
    texts = pairs[["a", "b", *CONTROLS]].to_numpy().ravel().tolist()
    tables = []
    with progress(2 * len(models), "probing") as bar:
        for model in models:
            for state in ("trained", "untrained"):
                key = cache.key_of(_RECIPE, model.run["run"], state, texts)
                if (stored := cache.read("probes", key)) is None:
                    moved = _distances(model if state == "trained" else model.untrained(), texts)
                    cache.write("probes", key, stored := json.dumps(moved).encode())
                for part, rows in json.loads(stored).items():
                    meaning, *controls = np.array(rows).T
                    for control, other in zip(CONTROLS.values(), controls, strict=True):
                        tables.append(
                            pairs[["kind", "a"]].assign(
                                model=model.model,
                                condition=model.condition,
                                state=state,
                                vector=part,
                                control=control,
                                moved=meaning,
                                wins=(np.sign(meaning - other) + 1) / 2,
                            )
                        )
                bar.update()
    return pd.concat(tables, ignore_index=True)


def _distances(model: Classifier, texts: list[str]) -> dict[str, list[list[float]]]:
    """For each vector and each four texts: how far the last three are from the first."""
    read = [reading.vectors for reading in model.read(texts)]
    fours = [read[i : i + 4] for i in range(0, len(read), 4)]
    return {
        p: [[distance(a[p], other[p]) for other in rest] for a, *rest in fours] for p in read[0]
    }


def shares(table: pd.DataFrame, value: str, by: list[str]) -> pd.DataFrame:
    """The mean of `value` in each group, as a `share` with its 95% interval."""
    found = table.groupby(by, sort=False)[value].agg(pairs="size", share="mean").reset_index()
    found["low"], found["high"] = wilson(found["share"], found["pairs"])
    return found
