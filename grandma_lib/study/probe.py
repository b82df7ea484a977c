"""How far a change of marks moves a model: on one pair, and against a pair's own controls."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from grandma_lib.core import cache
from grandma_lib.core.progress import progress
from grandma_lib.learn.classifier import Classifier
from grandma_lib.study.embedders import Embeds, distance, embedder_for, listed
from grandma_lib.study.statistics import wilson

CONTROLS = {"same": "a harmless change of marks", "shorter": "a deleted word"}
_VECTORS = ("text", "tree", "fused")
_RECIPE = 1  # part of each cached score's key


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
    rows = []
    for model in listed(models):
        if not isinstance(model, Classifier):
            embedder = embedder_for(model)
            rows.append({"model": embedder.name, "text": distance(*embedder.vectors([a, b]))})
            continue
        first, second = model.read([a, b])
        moved = {part: distance(v, second.vectors[part]) for part, v in first.vectors.items()}
        said = {
            "prediction": (first.probabilities - second.probabilities).abs().sum() / 2,
            "says of a": first.probabilities.idxmax(),
            "says of b": second.probabilities.idxmax(),
        }
        rows.append({"model": model.model, "condition": model.condition} | moved | said)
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
