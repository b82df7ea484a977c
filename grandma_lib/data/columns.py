"""Find the header in a grid of cells, and the text and label columns in a table."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from grandma_lib.core.errors import GrandmaError

Column = str | int | None
MAX_CLASSES = 100
_NAMES = {
    "text": "text review reviews reviewtext sentence quote content comment body tweet message",
    "label": "label labels sentiment class category polarity rating stars score target fresh "
    "freshness",
}
_SAMPLE = 5000


def _plain(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).casefold())


def table_from(
    grid: Sequence[Sequence[str]], name: str, named: Sequence[Column], notes: list[str]
) -> pd.DataFrame:
    """A table without its title and empty rows. With no header, columns are "0", "1", ..."""
    numbers = [i for i, row in enumerate(grid) if any(cell.strip() for cell in row)]
    rows = [grid[i] for i in numbers]
    if not rows:
        raise GrandmaError(f"{name!r} is empty. Give a file with a text and a label on each row.")
    start, headed = _first_row(rows[:_SAMPLE], named)
    if start:
        notes.append(f"Left out {start} title row(s) above the table: {rows[0][0][:60]!r}.")
    header = rows[start] if headed else []
    usual = Counter(len(row) for row in rows[start : start + _SAMPLE]).most_common(1)[0][0]
    width = len(header) or usual
    body = []
    for number, row in zip(numbers[start:], rows[start:], strict=True):
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise GrandmaError(
                f"{name}, line {number + 1}: {len(row)} cells, where the table has {width}. "
                "Put quotes around a text that holds the separator."
            )
        if row != header:
            body.append(row if len(row) == width else [*row, *[""] * width][:width])
    if not headed:
        notes.append("There is no header row, so columns are numbered from 0.")
    elif repeats := len(rows) - start - 1 - len(body):
        notes.append(f"Left out {repeats:,} repeats of the header row.")
    names = [cell.strip() or str(i) for i, cell in enumerate(header or [""] * width)]
    return pd.DataFrame(body, columns=names, dtype=object)


def _first_row(rows: Sequence[Sequence[str]], named: Sequence[Column]) -> tuple[int, bool]:
    """Where the table starts, and whether that row is a header."""
    known = {*" ".join(_NAMES.values()).split(), *(_plain(n) for n in named if isinstance(n, str))}
    known = {name for name in known if not name.isdigit()}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(filled).most_common(1)[0][0]

    def novel(start: int) -> list[bool]:
        """Whether each cell never comes again in its column. Labels recur; headings do not."""
        below = [row for row in rows[start + 1 :] if row != rows[start]]
        return [
            not cell.strip() or all(_plain(row[i]) != _plain(cell) for row in below if i < len(row))
            for i, cell in enumerate(rows[start])
        ]

    for start, row in enumerate(rows[:30]):
        headings = [i for i, cell in enumerate(row) if _plain(cell) in known]
        if headings and filled[start] >= min(usual, 2) and any(novel(start)[i] for i in headings):
            return start, True
    start = next(i for i, count in enumerate(filled) if count >= usual - (usual > 2))
    cells = [cell.strip() for cell in rows[start]]
    if cells == [str(i) for i in range(len(cells))]:  # pandas' default header
        return start, True
    short = all(len(cell.split()) <= 4 and not re.fullmatch(r"[-\d.]+", cell) for cell in cells)
    return start, short and usual > 1 and all(novel(start))


def named_column(table: pd.DataFrame, role: str, wanted: str | int) -> int:
    """The place of a column that the user named, in any letter case, or numbered from 0."""
    names = list(map(str, table.columns))
    found = [i for i, name in enumerate(names) if name == str(wanted)]
    found = found or [i for i, name in enumerate(names) if _plain(name) == _plain(wanted)]
    if not found and str(wanted).isdigit() and int(wanted) < len(names):
        found = [int(wanted)]
    if len(found) != 1:
        cause = "several columns have that name" if found else "there is no such column"
        raise GrandmaError(f"{role} is {wanted!r}, but {cause}. The columns are {names}.")
    return found[0]


def find_column(table: pd.DataFrame, role: str, wanted: Column, taken: Sequence[int] = ()) -> int:
    """The place of the "text" or the "label" column: the one named, or the only plain choice."""
    if not len(table):
        raise GrandmaError("No row stands under the header. Give a table with rows.")
    if wanted is not None:
        return named_column(table, role, wanted)
    sample = table.iloc[:: len(table) // _SAMPLE + 1]
    values = {
        i: [cell for cell in map(str, sample.iloc[:, i].dropna()) if cell.strip()]
        for i in range(table.shape[1])
        if i not in taken
    }
    free = [i for i, cells in values.items() if cells]
    fitting = [i for i in free if (_like_text if role == "text" else _like_labels)(values[i])]
    names = {i: _plain(table.columns[i]) for i in free}
    by_name = [i for i in free if names[i] in _NAMES[role].split()]
    choices = (
        [i for i in free if names[i] == role]
        or [i for i in by_name if i in fitting]
        or fitting
        or by_name
        or (free if len(free) == 1 else [])
    )
    if len(choices) != 1:
        columns = list(map(str, table.columns))
        rivals = " or ".join(repr(columns[i]) for i in choices)
        cause = f"could be {rivals}" if choices else "cannot be found"
        raise GrandmaError(
            f"The {role} column {cause}. The columns are {columns}; name one with `{role}`."
        )
    return choices[0]


def _like_text(cells: list[str]) -> bool:
    wordy = sum(len(cell.split()) for cell in cells) >= 2 * len(cells)
    varied = len(set(cells)) > min(len(cells) / 5, 20) or len(cells[0].split()) > 3
    return (
        wordy and varied and sum(bool(re.search(r"[^\W\d]{2}", c)) for c in cells) > len(cells) / 2
    )


def _like_labels(cells: list[str]) -> bool:
    return 2 <= len({cell.strip().casefold() for cell in cells}) <= min(MAX_CLASSES, len(cells) / 2)
