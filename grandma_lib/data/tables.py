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

_SAMPLE = 1000  # how many rows decide the header, and how many are held as Python objects at once
_DEEPEST_HEADER = 30


def table_from(
    rows: Iterable[Row],
    name: str,
    named: Sequence[Column],
    notes: list[str],
    has_margin: bool = False,
) -> pd.DataFrame:
    """A table without its title and its empty rows. With no header, columns are "0", "1", ...

    Its index counts the data rows as pandas would: a row of empty cells counts, and a blank line
    does not. `named` are the columns that the user named, which help to find the header. Cells
    beyond the last heading belong to the last column or, in a sheet that `has_margin`, are ignored.
    """
    numbered = enumerate(row for row in rows if len(row.cells) > 1 or "".join(row.cells).strip())
    filled = ((number, row) for number, row in numbered if any(map(str.strip, row.cells)))
    head = list(islice(filled, _SAMPLE))
    if not head:
        return pd.DataFrame()
    if extra_headers := _qualtrics_headers([row.cells[0] for _, row in head]):
        notes.append("Left out the extra header rows of a Qualtrics export.")
        del head[1 : 1 + extra_headers]

    sample = [row.cells for _, row in head]
    start, has_header = _find_first_row(sample, named)
    if start:
        notes.append(f"Left out {start} title row(s) above the table: {sample[0][0][:60]!r}.")
    sample = sample[start:]
    first_number = head[start][0] if start else 0
    if has_header:
        header = sample[0][: _width(sample)]
        width = len(header)
        first_number = head[start][0] + 1
        start += 1
    else:
        header = []
        width = Counter(map(len, sample)).most_common(1)[0][0]
        notes.append("There is no header row, so columns are numbered from 0.")

    index = array("q")

    def body() -> Iterator[list[str]]:
        for number, (line, cells) in chain(head[start:], filled):
            spilled = [cell for cell in cells[width:] if cell.strip()]
            if spilled and not has_margin:
                if not has_header or len(cells) > len(sample[0]):
                    raise GrandmaError(
                        f"{name}, line {line}: {len(cells)} cells, where the table has {width}. "
                        "Put quotes around a text that holds the separator."
                    )
                cells = [*cells[: width - 1], ", ".join([cells[width - 1], *spilled])]
                notes.append(f"Joined cells in unnamed columns to the column {header[-1]!r}.")
            if _repeats_header(cells, header):
                notes.append("Left out repeats of the header row.")
            else:
                index.append(number - first_number)
                yield cells if len(cells) == width else (cells + [""] * width)[:width]

    names = [cell.strip() or str(i) for i, cell in enumerate(header or [""] * width)]
    table = compact_table(body(), names)
    return table.set_axis(np.asarray(index))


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
    # The array has spare room. An exact copy, in another pool, lets all of that memory be freed.
    exact = pa.concat_arrays([texts], pa.system_memory_pool())
    return pd.Series(exact, dtype=pd.ArrowDtype(pa.string()))


def fixed_table(file: TextFile, columns: Sequence[str], rows_are: str) -> pd.DataFrame:
    """Read a delimited file whose `columns` are known, in any letter case and spacing."""
    table = table_from(read_rows(file, []), file.name, columns, [])
    if table.empty:
        remedy = f"Give a header, and a row for each of the {rows_are}."
        raise GrandmaError(f"{file.name} is empty: it holds no {rows_are}. {remedy}")
    spelling = {plain_name(column): column for column in columns}
    table.columns = [spelling.get(plain_name(column), column) for column in table.columns]
    if twice := table.columns[table.columns.duplicated()].tolist():
        raise GrandmaError(f"{file.name} has several columns named {twice[0]!r}. Keep one of them.")
    return table.astype(object).map(str.strip).reset_index(drop=True)


def _qualtrics_headers(first_column: list[str]) -> int:
    """How many extra header rows a Qualtrics export has: its questions and, in CSV, their ids."""
    for count, cell in enumerate(first_column[1:3], 1):
        if cell.startswith('{"ImportId"'):
            return count
    return 1 if first_column[:2] == ["StartDate", "Start Date"] else 0


def _width(rows: list[list[str]]) -> int:
    """The columns end with the last one that has a heading, or is filled in most rows."""
    filled = Counter(i for row in rows for i, cell in enumerate(row) if cell.strip())
    return 1 + max(i for i, cell in enumerate(rows[0]) if cell.strip() or filled[i] > len(rows) / 2)


def _repeats_header(row: Sequence[str], header: Sequence[str]) -> bool:
    """Whether a row is the header again, as where two exports were joined."""
    pairs = zip(row, header, strict=False)
    alike = (len(a) <= len(b) + 3 and plain_name(a) == plain_name(b) for a, b in pairs)
    return len(row) >= len(header) > 0 and all(alike)


def _find_first_row(rows: Sequence[Sequence[str]], named: Sequence[Column]) -> tuple[int, bool]:
    """Where the table starts, and whether that row is a header."""
    given = {plain_name(name) for name in named if isinstance(name, str) and not name.isdigit()}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(filled).most_common(1)[0][0]
    cells = [[plain_name(cell[:200]) for cell in row] for row in rows]
    counts = Counter((i, cell) for row in cells for i, cell in enumerate(row))

    def are_unique(row: list[str]) -> list[bool]:
        """Whether each cell is alone in its column. Labels recur, but headings do not."""
        copies = cells.count(row)  # the whole header may be repeated
        return [not cell or counts[i, cell] == copies for i, cell in enumerate(row)]

    # Of the rows above the data, the header is the one with the most familiar names.
    scores = {}
    for start, row in enumerate(cells[:_DEEPEST_HEADER]):
        if filled[start] < min(usual, 2):
            continue  # a title
        known = np.array([x in given or is_familiar(x, "text", "label", "other") for x in row])
        unique = np.array(are_unique(row))
        if not (known | unique).all():
            break  # the data has begun
        if (known & unique).any():
            scores[start] = known.sum()
    if scores:
        return max(scores, key=scores.__getitem__), True

    # With no familiar name, the table starts at its first full row, which may look like a header.
    enough = usual - 1 if usual > 2 else usual  # an index column may have no heading
    start = next(i for i, count in enumerate(filled) if count >= enough)
    if cells[start] == [str(i) for i in range(len(cells[start]))]:  # pandas' default header
        return start, True
    could_be_header = filled[start] > 1 and all(are_unique(cells[start]))
    return start, could_be_header and _reads_as_header(rows[start:])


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
