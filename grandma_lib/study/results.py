"""Tables of runs: their columns, their files, and the detail that the cache keeps for each."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from grandma_lib.core import cache
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import bundled, existing
from grandma_lib.study.runs import RESULT_FORMAT

RUN = ["corpus", "model", "condition", "split"]
COLUMNS = [
    *RUN, "accuracy", "macro_f1", "n_train", "n_test", "seconds", "tone_accuracy", "n_tone",
    "best_epoch", "weights", "profile", "seed", "finetune", "data_hash", "parser", "vectors",
    "encoder", "settings", "versions", "run", "format", "error",
]  # fmt: skip


def load_runs(source: str | Path | None = None) -> pd.DataFrame:
    """The runs in a CSV file, or in every `*runs.csv` under a folder; by default, the published."""
    path = bundled("figures") / "study" if source is None else existing(source, "table of runs")
    files = sorted(path.rglob("*runs.csv")) if path.is_dir() else [path]
    if not files:
        raise GrandmaError(f"No *runs.csv under {path.name!r}. Give a folder from `grandma run`.")
    tables = []
    for file in files:
        try:
            table = pd.read_csv(file, dtype={"corpus": str, "data_hash": str, "run": str})
        except (ValueError, OSError):
            table = pd.DataFrame()
        if lacking := [column for column in COLUMNS if column not in table]:
            raise GrandmaError(f"{file.name} is not a table from `sweep`: it lacks {lacking[0]!r}.")
        if table["format"].max() > RESULT_FORMAT:
            raise GrandmaError(f"{file.name} has format {table['format'].max()}. Upgrade grandma.")
        tables.append(table)
    return pd.concat(tables, ignore_index=True).drop_duplicates(["run", *RUN], ignore_index=True)


def predictions(runs: pd.DataFrame) -> pd.DataFrame:
    """For each run and test row: the `row` of the corpus, its label, and what was predicted."""
    tables = []
    for run, record in _records(runs):
        table, names = pd.DataFrame(record["predictions"]), dict(enumerate(record["classes"]))
        table[["label", "predicted"]] = table[["label", "predicted"]].map(names.get)
        tables.append(table.assign(**run)[[*run, *table]])
    return pd.concat(tables, ignore_index=True)


def histories(runs: pd.DataFrame) -> pd.DataFrame:
    """For each run and epoch: the losses and the validation accuracy."""
    return pd.DataFrame([run | epoch for run, r in _records(runs) for epoch in r["history"]])


def _records(runs: pd.DataFrame) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    found = []
    for row in runs.to_dict("records"):
        if (record := cache.read("runs", row["run"])) is None:
            raise GrandmaError(
                "{model} ({condition}, split {split}) is not in this cache. "
                "Run the sweep that made it again.".format(**row)
            )
        found.append(({column: row[column] for column in RUN}, json.loads(record)))
    return found
