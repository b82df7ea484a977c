"""From rows of cells to a table: past any title, under its header, and held compactly."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from grandma_lib.core.decoding import TextFile
from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.columns import Column, is_familiar, plain_name
from grandma_lib.data.delimited import Row, read_rows

_SAMPLE = 1000  # rows that decide the header, and rows that are Python objects at any one time
_DEEPEST_HEADER = 30
_QUALTRICS = re.compile(r'\{"ImportId"|Start Date$')  # its last header row, in CSV and in xlsx


def table_from(
    rows: Iterable[Row], name: str, named: Sequence[Column], notes: list[str]
) -> pd.DataFrame:
    """A table without its title and empty rows. With no header, columns are "0", "1", ...

    Its index counts the data rows as pandas would: a row of empty cells counts, and a blank line
    does not.
    """
    counted = enumerate(row for row in rows if len(row.cells) > 1 or "".join(row.cells).strip())
    filled = ((place, row) for place, row in counted if any(map(str.strip, row.cells)))
    placed = list(islice(filled, _SAMPLE))
    for last in (2, 1):
        if len(placed) > last and _QUALTRICS.match(placed[last][1].cells[0]):
            notes.append("Left out the extra header rows of a Qualtrics export.")
            del placed[1 : last + 1]
    head = [row for _, row in placed]
    if not head:
        return pd.DataFrame()
    start, headed = _first_row([row.cells for row in head], named)
    if start:
        notes.append(f"Left out {start} title row(s) above the table: {head[0].cells[0][:60]!r}.")
    sample = [row.cells for row in head[start:]]
    header = sample[0][: _width(sample)] if headed else []
    width = len(header) or Counter(map(len, sample)).most_common(1)[0][0]
    if not headed:
        notes.append("There is no header row, so columns are numbered from 0.")

    places = array("q")

    def body() -> Iterator[list[str]]:
        for place, (line, cells) in chain(placed[start + headed :], filled):
            spilled = [cell for cell in cells[width:] if cell.strip()]
            if spilled and not name.lower().endswith(".xlsx"):  # where they are marginal notes
                if not headed or len(cells) > len(sample[0]):
                    raise GrandmaError(
                        f"{name}, line {line}: {len(cells)} cells, where the table has {width}. "
                        "Put quotes around a text that holds the separator."
                    )
                cells = [*cells[: width - 1], ", ".join([cells[width - 1], *spilled])]
                notes.append(f"Joined cells in unnamed columns to the column {header[-1]!r}.")
            if _repeats(cells, header):
                notes.append("Left out repeats of the header row.")
            else:
                places.append(place - placed[start][0] - headed if headed or start else place)
                yield cells if len(cells) == width else (cells + [""] * width)[:width]

    names = [cell.strip() or str(i) for i, cell in enumerate(header or [""] * width)]
    table = compact_table(body(), names)
    return table.set_axis(np.asarray(places))


def compact_table(rows: Iterable[Any], names: list[str] | None = None) -> pd.DataFrame:
    """Rows, or dicts, as a table that holds its texts in UTF-8: about the size of their file."""
    remaining = iter(rows)
    blocks = []
    while block := list(islice(remaining, _SAMPLE)):
        table = pd.DataFrame(block, dtype=object)
        blocks.append(table.apply(_compact))
    if not blocks:
        return pd.DataFrame(columns=names)
    table = pd.concat(blocks, ignore_index=True)
    return table if names is None else table.set_axis(names, axis=1)


def _compact(column: pd.Series) -> pd.Series:
    try:
        texts = pa.array(column, pa.string(), from_pandas=True)
    except (pa.ArrowException, UnicodeEncodeError):  # numbers, lists, or half an emoji
        return column
    # The copy sheds the spare room that the array grew while it was built, and lives apart from it.
    exact = pa.concat_arrays([texts], pa.system_memory_pool())
    return pd.Series(exact, dtype=pd.ArrowDtype(pa.string()))


def fixed_table(file: TextFile, columns: Sequence[str], rows_are: str) -> pd.DataFrame:
    """A delimited text whose headings are known beforehand, however they are spelt."""
    table = table_from(read_rows(file, []), file.name, columns, [])
    if table.empty:
        remedy = f"Give a header, and a row for each of the {rows_are}."
        raise GrandmaError(f"{file.name} is empty: it holds no {rows_are}. {remedy}")
    spelling = {plain_name(column): column for column in columns}
    table.columns = [spelling.get(plain_name(column), column) for column in table.columns]
    if twice := table.columns[table.columns.duplicated()].tolist():
        raise GrandmaError(f"{file.name} has several columns named {twice[0]!r}. Keep one of them.")
    return table.astype(object).map(str.strip).reset_index(drop=True)


def _width(rows: list[list[str]]) -> int:
    """The columns end with the last one that has a heading, or is filled in most rows."""
    filled = Counter(i for row in rows for i, cell in enumerate(row) if cell.strip())
    return 1 + max(i for i, cell in enumerate(rows[0]) if cell.strip() or filled[i] > len(rows) / 2)


def _repeats(row: Sequence[str], header: Sequence[str]) -> bool:
    """Whether a row is the header again, as where two exports were joined."""
    pairs = zip(row, header, strict=False)
    alike = (len(a) <= len(b) + 3 and plain_name(a) == plain_name(b) for a, b in pairs)
    return len(row) >= len(header) > 0 and all(alike)


def _first_row(rows: Sequence[Sequence[str]], named: Sequence[Column]) -> tuple[int, bool]:
    """Where the table starts, and whether that row is a header."""
    given = {plain_name(name) for name in named if isinstance(name, str) and not name.isdigit()}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(filled).most_common(1)[0][0]
    cells = [[plain_name(cell[:200]) for cell in row] for row in rows]
    counts = Counter(place for row in cells for place in enumerate(row))

    def novel(start: int) -> list[bool]:
        """Whether each cell is alone in its column. Labels recur; headings do not."""
        copies = cells.count(cells[start])
        return [not cell or counts[i, cell] == copies for i, cell in enumerate(cells[start])]

    headings = {}
    for start, row in enumerate(cells[:_DEEPEST_HEADER]):
        known = [cell in given or is_familiar(cell, "text", "label", "other") for cell in row]
        pairs = list(zip(known, novel(start), strict=True))
        if filled[start] >= min(usual, 2):
            if not all(map(any, pairs)):
                break  # the data has begun
            if (True, True) in pairs:
                headings[start] = sum(known)
    if headings:
        return max(headings, key=headings.__getitem__), True
    enough = usual - 1 if usual > 2 else usual  # an index column may have no heading
    start = next(i for i, count in enumerate(filled) if count >= enough)
    if cells[start] == [str(i) for i in range(len(cells[start]))]:  # pandas' default header
        return start, True
    return start, filled[start] > 1 and all(novel(start)) and _reads_as_header(rows[start:])


def _reads_as_header(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has no number, and only names or a cell unlike those below it."""
    kinds = pd.DataFrame([list(map(_kind_of, row)) for row in rows]).iloc[:, : len(rows[0])]
    first = kinds.iloc[0]
    stands_out = kinds.iloc[1:].eq(first).mean() < 0.1
    return "number" not in set(first) and (set(first) <= {"name", "Name"} or stands_out.any())


def _kind_of(cell: str) -> str:
    if re.fullmatch(r"\s*[-+]?\d+([.,]\d+)?\s*", cell):
        return "number"
    if mark := re.search(r"[.!?。！？]\s*$", cell):
        return "question" if mark[0][0] in "?？" else "sentence"
    if len(cell.split()) > 3:
        return "phrase"
    return "Name" if cell[:1].isupper() else "name"
