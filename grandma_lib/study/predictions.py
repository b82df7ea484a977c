"""The detail behind a table of runs: each test row's prediction, and each epoch's losses.

Predictions come from the cache, or from the file that lies beside a stored table: `load_runs`
names that file in the column `predictions_file`.

Two files with the same texts share their runs, yet may differ in their empty rows. So where the
rows stand in the user's file is no part of a run. The column `sources` names it by a digest.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from grandma_lib.core import cache
from grandma_lib.core.errors import GrandmaError
from grandma_lib.study.records import RUN, RunRecord

PREDICTIONS_FORMAT = 1
_COLUMNS = ["row", "label", "predicted", "confidence", "group"]
_TYPES = {"label": str, "predicted": str, "source_row": "Int64", "row": int}
FILE_COLUMN = "predictions_file"


class PredictionsFile(NamedTuple):
    """The contents of a file of predictions."""

    runs: dict[str, pd.DataFrame]  # by each run's key
    sources: dict[str, dict[str, list]]  # a corpus's `source_rows`, by their digest


def predictions(runs: pd.DataFrame) -> pd.DataFrame:
    """What each run predicted for each of its test rows.

    Args:
        runs: A table from `sweep` or `load_runs`, or some of its rows.

    Returns:
        For each run and test row: the `row` of the corpus, its `label`, what was `predicted`, and
        with what `confidence`. Rows that are not independent, such as copies, share a `group`.
        `row` counts the rows that were loaded, which may be a sample. To join a prediction to your
        own file use `source_row`, its place among that file's data rows, from 0. A corpus of
        several files adds `source_file`.
    """
    tables = []
    for run in runs.to_dict("records"):
        if (table := predictions_of(run)) is None:
            raise _missing(run, "has no predictions in this cache or beside its table")
        table = table.assign(**{column: run[column] for column in RUN})[[*RUN, *_COLUMNS]]
        tables.append(table.join(pd.DataFrame(_sources_of(run) or {"source_row": []}), on="row"))
    return pd.concat(tables, ignore_index=True).astype(_TYPES)


def histories(runs: pd.DataFrame) -> pd.DataFrame:
    """How each run's training went.

    Args:
        runs: A table from `sweep`, or some of its rows.

    Returns:
        For each run and epoch: the losses and the validation accuracy.
    """
    rows = []
    for run in runs.to_dict("records"):
        if (stored := cache.read("runs", run["run"])) is None:
            raise _missing(run, "is not in this cache")
        which = {column: run[column] for column in RUN}
        rows += [which | epoch for epoch in RunRecord.from_bytes(stored).history]
    return pd.DataFrame(rows)


def predictions_of(run: dict[str, Any]) -> pd.DataFrame | None:
    """The predictions that gave this row's accuracy. Another machine's may share its key."""
    for table in _candidates(run):
        if abs(is_correct(table).mean() - run["accuracy"]) < 0.5 / len(table):
            return table
    return None


def is_correct(table: pd.DataFrame) -> np.ndarray:
    """Whether each of one run's predictions is correct."""
    labels = table["label"].cat
    predicted = table["predicted"].cat.set_categories(labels.categories).cat
    return predicted.codes.to_numpy() == labels.codes.to_numpy()


def _candidates(run: dict[str, Any]) -> Iterator[pd.DataFrame]:
    if (table := _file_of(run).runs.get(run["run"])) is not None:
        yield table.reindex(columns=_COLUMNS)
    if stored := cache.read("runs", str(run["run"])):
        record = RunRecord.from_bytes(stored)
        table = pd.DataFrame(record.predictions).reindex(columns=_COLUMNS)
        for column in ("label", "predicted"):
            table[column] = pd.Categorical.from_codes(table[column], record.classes)
        yield table


def predictions_path(table: Path) -> Path:
    """Where the predictions of a stored table of runs lie."""
    return table.with_name(f"{table.name.removesuffix('.csv')}.predictions.parquet")


def write_predictions(runs: pd.DataFrame, path: Path, confidence: bool) -> None:
    """Write those that are available. The runs of one split go together, to compress well."""
    ordered = runs.drop_duplicates("run").sort_values("split", kind="stable")
    found = ((run["run"], predictions_of(run)) for run in ordered.to_dict("records"))
    tables = [_to_arrow(key, table, confidence) for key, table in found if table is not None]
    if not tables:
        return
    stored = pa.concat_tables(tables)
    one_each = ordered.drop_duplicates("sources").to_dict("records") if "sources" in runs else []
    sources = {run["sources"]: rows for run in one_each if (rows := _sources_of(run))}
    packed = json.dumps(sources, separators=(",", ":"), sort_keys=True)
    metadata = {"format": str(PREDICTIONS_FORMAT), "sources": packed}
    with cache.atomic_write(path) as scratch:
        parquet.write_table(
            stored.replace_schema_metadata(metadata),
            scratch,
            compression="zstd",
            compression_level=3 if confidence else 15,  # confidences hardly compress
            use_dictionary=["run", "label", "predicted", "confidence"],
            write_page_checksum=True,
            max_rows_per_page=1 << 20,
        )


def _to_arrow(run: str, table: pd.DataFrame, confidence: bool) -> pa.Table:
    """One run's predictions, with each name held only once."""
    name = pa.dictionary(pa.int32(), pa.string())
    types = {"run": name, "row": pa.int32(), "label": name, "predicted": name}
    types |= {"confidence": pa.float64()} if confidence else {}
    keyed = table.assign(run=pd.Categorical([run]).repeat(len(table)))
    return pa.Table.from_pandas(
        keyed, pa.schema(types | {"group": pa.int32()}), preserve_index=False
    )


def keep_sources(rows: pd.DataFrame | None) -> str | None:
    """Put a corpus's `source_rows` into the cache, and return their digest."""
    if rows is None:
        return None
    columns = rows.to_dict("list")
    digest = cache.key_of(columns)
    if cache.read("sources", digest) is None:
        with suppress(GrandmaError):  # a sweep reports a cache that it cannot write, if it must
            cache.write("sources", digest, json.dumps(columns).encode())
    return digest


def _sources_of(run: dict[str, Any]) -> dict[str, list] | None:
    digest = run.get("sources")
    if not isinstance(digest, str):
        return None
    return _file_of(run).sources.get(digest) or json.loads(cache.read("sources", digest) or "null")


def _file_of(run: dict[str, Any]) -> PredictionsFile:
    path = run.get(FILE_COLUMN)
    if isinstance(path, str) and os.path.isfile(path):
        return read_predictions(Path(path))
    return PredictionsFile({}, {})


def read_predictions(path: Path) -> PredictionsFile:
    """Read a file of predictions, or refuse it if it is damaged. It is then kept in memory."""
    return _read(path, cache.sha256_of(path))


@lru_cache(maxsize=64)  # the published study's files all fit
def _read(path: Path, digest: str) -> PredictionsFile:
    try:
        stored = parquet.read_table(
            path, read_dictionary=["run", "label", "predicted"], page_checksum_verification=True
        )
        metadata = parquet.read_schema(path).metadata
        version = int(metadata[b"format"])
        sources = json.loads(metadata.get(b"sources", b"{}"))
    except (OSError, pa.ArrowException, KeyError, TypeError, ValueError):
        raise GrandmaError(
            f"{path.name!r} is damaged, or holds no predictions. Copy it again, or remove it."
        ) from None
    if version > PREDICTIONS_FORMAT:
        raise GrandmaError(f"{path.name} has predictions of format {version}. Upgrade grandma.")
    frame = stored.to_pandas()
    by_run = frame.groupby(frame.pop("run"), observed=True)
    return PredictionsFile({key: rows.reset_index(drop=True) for key, rows in by_run}, sources)


def _missing(run: dict[str, Any], cause: str) -> GrandmaError:
    which = "{model} ({condition}, split {split})".format(**run)
    return GrandmaError(f"{which} {cause}. Run the sweep that made it again.")
