"""How far a change of punctuation moves a model's embeddings, on one pair of texts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from grandma_lib.audit.kinds import Vector
from grandma_lib.audit.models import adapter_for
from grandma_lib.learn.classifier import Classifier, Inspection

Embedder: TypeAlias = Classifier | str | Path | Callable[[list[str]], Any]
COLUMNS = ["model", "condition", "text", "tree", "fused", "prediction", "says of a", "says of b"]


def probe(a: str, b: str, models: Embedder | Sequence[Embedder]) -> pd.DataFrame:
    """Measure how far each model's embedding and prediction move from one text to another.

    Args:
        a: One text.
        b: Another, usually with the same words and different marks.
        models: One or a list of: a trained `Classifier`; the hub name or folder of a sentence
            encoder; or a function from a list of texts to a vector for each.

    Returns:
        A row for each model. Embeddings are compared by cosine distance, and predictions by how
        much probability moves between classes.
    """
    rows: list[dict[str, Any]] = []
    for model in as_list(models):
        if isinstance(model, Classifier):
            rows.append(distances(model, *model.read([a, b])))
        else:
            encoder = encoder_for(model)
            rows.append({"model": encoder.name, "text": distance(*encoder.vectors([a, b]))})
    return pd.DataFrame(rows, columns=COLUMNS)


def distances(model: Classifier, a: Inspection, b: Inspection) -> dict[str, Any]:
    """A classifier's row of `probe`, from what it has already made of the two texts."""
    return {
        "model": model.model,
        "condition": model.condition,
        **{part: distance(vector, b.vectors[part]) for part, vector in a.vectors.items()},
        "prediction": np.abs(a.probabilities.to_numpy() - b.probabilities.to_numpy()).sum() / 2,
        "says of a": a.probabilities.idxmax(),
        "says of b": b.probabilities.idxmax(),
    }


def as_list(models: Embedder | Sequence[Embedder]) -> list[Any]:
    """One model or several, as a list."""
    return list(models) if isinstance(models, list | tuple) else [models]


def encoder_for(model: Embedder) -> Vector:
    """A model's vectors, under a name that is short enough for a figure."""
    adapter = cast(Vector, adapter_for(model, Vector.kind))
    return replace(adapter, name=adapter.name.partition("@")[0].rpartition("/")[2])


def distance(u: np.ndarray, v: np.ndarray) -> float:
    """One minus the cosine. Exactly zero for equal vectors."""
    first, second = (x.astype(float) / (np.linalg.norm(x.astype(float)) or 1) for x in (u, v))
    return float(((first - second) ** 2).sum() / 2)
