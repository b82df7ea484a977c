"""Train the seven models on the task that needs the comma. Writes figures/addressee_task.csv."""

from pathlib import Path
from typing import Any

import pandas as pd

import grandma_lib as gl
from grandma_lib.core.spreadsheets import write_csv

SIZES = (2, 6, 18, 54)  # pairs from each group
SETTINGS: dict[str, Any] = {"epochs": 12, "patience": 12, "batch_size": 16, "recipe": "plain"}
SETTINGS |= {"negative_slope": 0, "warmup_steps": 0}  # as in the published table

if __name__ == "__main__":
    tables = []
    for size in SIZES:
        task = gl.addressee_task(size)
        kept = gl.sweep(task, [*gl.MODELS, "bag_of_words"], "kept", **SETTINGS)
        runs = pd.concat([kept, gl.sweep(task, gl.MODELS[-1], "stripped", **SETTINGS)])
        scores = gl.summary(runs, method="corrected").drop(columns=["corpus", "method"])
        tables.append(scores.assign(training_rows=round(runs["n_train"].mean())))
    write_csv(pd.concat(tables), Path(__file__).resolve().parents[2] / "figures/addressee_task.csv")
