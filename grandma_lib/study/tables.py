"""Tables of runs: their columns, and writing them to files and reading them back."""

import json
import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.core.decoding import text_file
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import bundled, existing_path, visible_files
from grandma_lib.core.hub import holds
from grandma_lib.core.settings import parse_flag
from grandma_lib.core.spreadsheets import unquote_formula, write_csv
from grandma_lib.data.columns import need_columns
from grandma_lib.data.tables import fixed_table
from grandma_lib.study.predictions import (
    FILE_COLUMN,
    predictions_of,
    predictions_path,
    read_predictions,
    write_predictions,
)
from grandma_lib.study.records import RESULT_FORMAT, RUN, SCORES, ScoredRows

# Every table has these. A later one also has the rest of COLUMNS, as far as they then went.
FIRST_COLUMNS = (
    "corpus model condition split accuracy macro_f1 n_train n_test seconds tone_accuracy n_tone "
    "best_epoch weights profile seed finetune data_hash parser vectors encoder settings versions "
    "run format error"
).split()
COLUMNS = list(dict.fromkeys([*FIRST_COLUMNS, "device", "code", "sources", *SCORES]))
COLUMNS += "majority n_classes read inputs group given_split".split()
_COUNTS = "split n_train n_test n_tone best_epoch weights seed format n_classes".split()
_NEEDED = [*RUN, "finetune", "data_hash", "settings", "run", "format"]
_SCORED = ["accuracy", "macro_f1", "n_train", "n_test"]  # needed too, unless the run failed


def save_runs(runs: pd.DataFrame, path: str | Path, confidence: bool = True) -> None:
    """Write a table of runs, and beside it their predictions: row numbers and labels, but no text.

    Args:
        runs: A table from `sweep` or `load_runs`.
        path: A CSV file. `load_runs` finds it in a folder if its name ends in `runs.csv`.
        confidence: Whether to keep each prediction's confidence, which takes most of the room.
    """
    need_columns(runs, FIRST_COLUMNS, "The table of runs", "Give a table from `sweep`.")
    table = Path(path).expanduser()
    write_predictions(runs, predictions_path(table), confidence)
    # A key has a fixed length, so with the key last, a file that was cut short can be told.
    columns = [column for column in runs if column not in ("run", FILE_COLUMN)]
    write_csv(runs[[*columns, "run"]], table)


def load_runs(source: str | Path | None = None) -> pd.DataFrame:
    """Read a table of runs back, even after a trip through a spreadsheet.

    Args:
        source: A CSV file, or a folder with files named `*runs.csv` anywhere under it. By default,
            the published study. Unfinished and set-aside runs of `grandma run` are left out.

    Returns:
        A row for each run, as `sweep` gives it. Predictions that lie beside a table come with it.
    """
    path = (
        bundled("figures") / "study" if source is None else existing_path(source, "table of runs")
    )
    files = visible_files(path, "*runs.csv") if path.is_dir() else [path]
    if not files:
        raise GrandmaError(f"No *runs.csv under {path.name!r}. Give a folder from `grandma run`.")
    tables = _concatenate({file: _read(file) for file in files}, path)
    if source is not None and FILE_COLUMN in tables:
        for companion in tables[FILE_COLUMN].dropna().unique():
            read_predictions(Path(companion))  # a user's damaged file is better found now
    return tables.drop_duplicates(["run", *RUN], ignore_index=True)


def _concatenate(tables: dict[Path, pd.DataFrame], root: Path) -> pd.DataFrame:
    """All the tables as one. Corpora that only share a name get their folders' names too."""
    runs = pd.concat(tables.values(), ignore_index=True)
    homes = [file.parent.parent if file.parent.name == "tables" else file.parent for file in tables]
    home = pd.Series(homes).repeat(list(map(len, tables.values()))).reset_index(drop=True)
    for corpus, rows in runs.groupby("corpus"):
        folders = home[rows.index].unique()
        one_batch = all(holds(folder.parent, ("run.json", "batch.json")) for folder in folders)
        if len(folders) > 1 and (one_batch or rows["data_hash"].nunique() > 1):
            for folder in folders:
                name = folder.relative_to(root).as_posix()
                title = name if corpus in name else f"{corpus} ({name})"
                runs.loc[rows.index[home[rows.index] == folder], "corpus"] = title
    return runs


def _read(file: Path) -> pd.DataFrame:
    text = text_file(file)
    table = fixed_table(text, COLUMNS, "runs")
    keyed = table[table["run"] != ""] if "run" in table else table  # totals have no format
    for version in keyed.get("format", []):
        if version.isdecimal() and int(version) > RESULT_FORMAT:
            raise GrandmaError(f"{file.name} has a row of format {version}. Upgrade grandma.")
    need_columns(table, FIRST_COLUMNS, file.name, "Give a table from `sweep`.")

    def value(cell: str, column: str, row: int) -> Any:
        needed = column in _NEEDED or (column in _SCORED and not table["error"][row])
        try:
            return _PARSERS.get(column, _text)(cell) if cell or needed else math.nan
        except ValueError:
            raise GrandmaError(
                f"{file.name}, run {row + 1}: {cell[:40]!r} cannot be its {column}. Fix the cell, "
                "remove the row if it is no run, or write the table again from `sweep`."
            ) from None

    runs = pd.DataFrame({c: [value(cell, c, i) for i, cell in table[c].items()] for c in table})
    for added in runs.columns.difference(COLUMNS):
        if not table[added].str.match(r"0\d").any():  # 007 is a name
            with suppress(ValueError):  # a user's own column stays text unless it is all numbers
                runs[added] = pd.to_numeric(runs[added])
    known = [column for column in COLUMNS if column in runs]
    runs = runs[[*known, *runs.columns.drop(known)]]
    companion = predictions_path(file).resolve()
    if companion.is_file():
        runs[FILE_COLUMN] = str(companion)
    if not deque(text.lines(), 1)[0].endswith("\n"):
        _require_whole(runs.iloc[-1].to_dict(), table.columns[-1], file)
    return runs


def _require_whole(run: dict[str, Any], last: str, file: Path) -> None:
    """A file with no last line end may have been cut, and 0.5 would then be read as 0."""
    if last in ("run", "error") or last not in COLUMNS:
        return
    if last in SCORES and (predictions := predictions_of(run)) is not None:
        label, predicted = predictions[["label", "predicted"]].to_numpy().T
        scored = ScoredRows(label, predicted, has_tone=np.zeros(0))
        if math.isclose(SCORES[last].compute(scored) or 0, run[last], abs_tol=1e-9):
            return
    raise GrandmaError(
        f"{file.name} ends in the middle of a line, so its last {last} may be cut short. Copy it "
        "again or, if it is whole, end its last line."
    )


def _text(cell: str) -> str:
    if not cell:
        raise ValueError
    return unquote_formula(cell)


def _number(cell: str, most: float = math.inf) -> float:
    if not 0 <= (number := float(cell.replace(",", "."))) <= most:
        raise ValueError
    return number


def _key(cell: str) -> str:
    if len(cell) != 32:
        raise ValueError
    return cell


def _settings(cell: str) -> str:
    if not isinstance(json.loads(cell), dict):
        raise ValueError
    return cell


_PARSERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(SCORES, partial(_number, most=1)),
    **dict.fromkeys(_COUNTS, lambda cell: int(cell.removesuffix(".0"))),
    "seconds": _number,
    "finetune": partial(parse_flag, "finetune"),
    "given_split": partial(parse_flag, "given_split"),
    "majority": partial(_number, most=1),
    "settings": _settings,
    "run": _key,
}
