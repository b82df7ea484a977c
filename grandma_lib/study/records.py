"""The detail that the cache keeps for each run."""

import json
from typing import Any

import pandas as pd

from grandma_lib.core import cache
from grandma_lib.core.errors import GrandmaError
from grandma_lib.study.results import RUN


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
