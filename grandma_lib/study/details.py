"""The detail behind a table of runs: each test row's prediction, and each epoch's losses."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from grandma_lib.core import cache
from grandma_lib.core.errors import GrandmaError
from grandma_lib.study.records import Record
from grandma_lib.study.results import RUN


def predictions(runs: pd.DataFrame) -> pd.DataFrame:
    """What each run said of each of its test rows.

    Args:
        runs: A table from `sweep`, or some of its rows.

    Returns:
        For each run and test row: the `row` of the corpus, its `label`, what was `predicted`, and
        with what `confidence`.
    """
    tables = []
    for run, record in _records(runs):
        table = pd.DataFrame(record.predictions)
        names = dict(enumerate(record.classes))
        table[["label", "predicted"]] = table[["label", "predicted"]].map(names.get)
        tables.append(table.assign(**run)[[*run, *table]])
    return pd.concat(tables, ignore_index=True)


def histories(runs: pd.DataFrame) -> pd.DataFrame:
    """How each run's training went.

    Args:
        runs: A table from `sweep`, or some of its rows.

    Returns:
        For each run and epoch: the losses and the validation accuracy.
    """
    return pd.DataFrame([run | epoch for run, record in _records(runs) for epoch in record.history])


def _records(runs: pd.DataFrame) -> Iterator[tuple[dict[str, Any], Record]]:
    for row in runs.to_dict("records"):
        if (stored := cache.read("runs", row["run"])) is None:
            raise GrandmaError(
                "{model} ({condition}, split {split}) is not in this cache. "
                "Run the sweep that made it again.".format(**row)
            )
        yield {column: row[column] for column in RUN}, Record.from_bytes(stored)
