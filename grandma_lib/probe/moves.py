"""How far a change of marks moves a model's vectors, on one pair of texts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from grandma_lib.audit.kinds import Vector
from grandma_lib.audit.models import adapter_for
from grandma_lib.learn.classifier import Classifier, Inspection

Embeds: TypeAlias = Classifier | str | Path | Callable[[list[str]], Any]
_VECTORS = ("text", "tree", "fused")
_COLUMNS = ["model", "condition", *_VECTORS, "prediction", "says of a", "says of b"]


def probe(a: str, b: str, models: Embeds | Sequence[Embeds]) -> pd.DataFrame:
    """How far models move from one text to another.

    Args:
        a: One text.
        b: Another, as a rule with the same words and other marks.
        models: One or a list of: a trained `Classifier`; the hub name or folder of a sentence
            encoder; or a function from a list of texts to a vector for each.

    Returns:
        A row for each model. Vectors move by cosine distance, and the prediction by the
        probability that changes class.
    """
    rows: list[dict[str, Any]] = []
    for model in one_or_more(models):
        if not isinstance(model, Classifier):
            embedder = encoder_for(model)
            rows.append({"model": embedder.name, "text": distance(*embedder.vectors([a, b]))})
            continue
        rows.append(_moves(model, *model.read([a, b])))
    return pd.DataFrame(rows, columns=_COLUMNS)


def moves_between(
    models: Sequence[Classifier], a: Sequence[Inspection], b: Sequence[Inspection]
) -> pd.DataFrame:
    """`probe`, from what each model has already made of the two texts."""
    return pd.DataFrame(list(map(_moves, models, a, b)), columns=_COLUMNS)


def _moves(model: Classifier, a: Inspection, b: Inspection) -> dict[str, Any]:
    moved = {part: distance(vector, b.vectors[part]) for part, vector in a.vectors.items()}
    predictions = {
        "prediction": np.abs(a.probabilities.to_numpy() - b.probabilities.to_numpy()).sum() / 2,
        "says of a": a.probabilities.idxmax(),
        "says of b": b.probabilities.idxmax(),
    }
    return {"model": model.model, "condition": model.condition} | moved | predictions


def one_or_more(models: Embeds | Sequence[Embeds]) -> list[Any]:
    """One model or several, as a list."""
    return list(models) if isinstance(models, list | tuple) else [models]


def encoder_for(model: Embeds) -> Vector:
    """A model's vectors, under a name that is short enough for a figure."""
    adapter = cast(Vector, adapter_for(model, Vector.kind))
    return replace(adapter, name=adapter.name.partition("@")[0].rpartition("/")[2])


def distance(u: np.ndarray, v: np.ndarray) -> float:
    """One minus the cosine. Exactly zero for equal vectors."""
    first, second = (x.astype(float) / (np.linalg.norm(x.astype(float)) or 1) for x in (u, v))
    return float(((first - second) ** 2).sum() / 2)
