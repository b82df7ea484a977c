"""Find the header in a grid of cells, and the text and label columns in a table."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.delimited import read_grid

Column = str | int | None
MAX_CLASSES = 100
_NAMES = {
    "text": "text|reviews?|review(text|body)|sentence|quote|content|comment|body|tweet|message",
    "label": r"\w*(label|sentiment|rating)[s\d]?|polarity|stars|overall|fresh(ness)?",
}
_HEADING = "|".join([*_NAMES.values(), "class|category|score|target"])  # these settle no tie
_SAMPLE = 5000


def plain_name(name: object) -> str:
    """A heading in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def table_from(
    grid: Sequence[Sequence[str]],
    name: str,
    named: Sequence[Column],
    notes: list[str],
    remedy: str = "Give a file with a text and a label on each row.",
) -> pd.DataFrame:
    """A table without its title and empty rows. With no header, columns are "0", "1", ..."""
    numbers = [i for i, row in enumerate(grid) if any(cell.strip() for cell in row)]
    rows = [grid[i] for i in numbers]
    if not rows:
        raise GrandmaError(f"{name!r} is empty. {remedy}")
    start, headed = _first_row(rows[:_SAMPLE], named)
    if start:
        notes.append(f"Left out {start} title row(s) above the table: {rows[0][0][:60]!r}.")
    header = list(rows[start]) if headed else []
    sample = rows[start : start + _SAMPLE]
    while header and not header[-1].strip():  # a trailing separator makes no column
        if sum(any(row[len(header) - 1 :]) for row in sample) > len(sample) / 2:
            break
        header.pop()
    usual = Counter(len(row) for row in sample).most_common(1)[0][0]
    width = len(header) or usual
    body = []
    for number, row in zip(numbers[start:], rows[start:], strict=True):
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise GrandmaError(
                f"{name}, line {number + 1}: {len(row)} cells, where the table has {width}. "
                "Put quotes around a text that holds the separator."
            )
        if not _repeats(row, header):
            body.append(row if len(row) == width else [*row, *[""] * width][:width])
    if not headed:
        notes.append("There is no header row, so columns are numbered from 0.")
    elif repeats := len(rows) - start - 1 - len(body):
        notes.append(f"Left out {repeats:,} repeats of the header row.")
    if headed and not any(re.fullmatch(_HEADING, plain_name(cell)) for cell in header):
        notes.append(f"Read the first row as the header: {[cell[:40] for cell in header[:5]]}.")
    names = [cell.strip() or str(i) for i, cell in enumerate(header or [""] * width)]
    return pd.DataFrame(body, columns=names, dtype=object)


def fixed_table(text: str, name: str, columns: Sequence[str], rows_are: str) -> pd.DataFrame:
    """A delimited text whose headings are known beforehand, however they are spelt."""
    remedy = f"Give a header, and a row for each of the {rows_are}."
    table = table_from(read_grid(text, name, []), name, columns, [], remedy)
    if table.empty:
        raise GrandmaError(f"{name} holds no {rows_are}. {remedy}")
    spelling = {plain_name(column): column for column in columns}
    table.columns = [spelling.get(plain_name(column), column) for column in table.columns]
    if twice := table.columns[table.columns.duplicated()].tolist():
        raise GrandmaError(f"{name} has several columns named {twice[0]!r}. Keep one of them.")
    return table.map(str.strip)


def need_columns(table: pd.DataFrame, columns: Sequence[str], name: str, remedy: str) -> None:
    """Refuse a table that lacks one of these columns."""
    if lacking := [column for column in columns if column not in table]:
        raise GrandmaError(f"{name} lacks the column {lacking[0]!r}. {remedy}")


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
    for start, row in enumerate(cells[:30]):
        known = [cell in given or bool(re.fullmatch(_HEADING, cell)) for cell in row]
        pairs = list(zip(known, novel(start), strict=True))
        if filled[start] >= min(usual, 2):
            if not all(map(any, pairs)):
                break  # the data has begun
            if (True, True) in pairs:
                headings[start] = sum(known)
    if headings:
        return max(headings, key=headings.__getitem__), True
    start = next(i for i, count in enumerate(filled) if count >= usual - (usual > 2))
    if cells[start] == [str(i) for i in range(len(cells[start]))]:  # pandas' default header
        return start, True
    return start, usual > 1 and all(novel(start)) and not any(map(str.isdigit, cells[start]))


def is_text_heading(line: str) -> bool:
    """Whether a whole line is a familiar name for a column of texts."""
    return bool(re.fullmatch(_NAMES["text"], line.strip(' "').lower()))


def named_column(table: pd.DataFrame, role: str, wanted: str | int) -> int:
    """The place of a column that the user named, in any letter case, or numbered from 0."""
    names = list(map(str, table.columns))
    found = [i for i, name in enumerate(names) if name == str(wanted)]
    found = found or [i for i, name in enumerate(names) if plain_name(name) == plain_name(wanted)]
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
    names = {i: plain_name(table.columns[i]) for i in free}
    by_name = [i for i in free if re.fullmatch(_NAMES[role], names[i])]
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
