"""CSV and its relatives, as people really save them.

pandas would drop stray quotes and shift ragged rows without a word, so this uses `csv`, strictly.
"""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import MAX_BYTES

Grid = list[list[str]]
_SEPARATORS = "\t;|,"  # a tie goes to the one that is rarest in prose
_FORMULA = r"\s*[=+\-@]"


def read_grid(text: str, name: str, notes: list[str]) -> Grid:
    """The cells of a delimited text, whatever its separator."""
    csv.field_size_limit(MAX_BYTES - 1)
    if declared := re.match(r'"?sep=(.)"?[^\w\n]*\n', text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = max(_SEPARATORS, key=lambda separator: _evenness(text, separator))
        if not _evenness(text, separator)[0]:
            separator = ","
    if separator != ",":
        notes.append(f"Columns are separated by {separator!r}.")

    plain = _unquoted(text, separator)
    try:
        grid = _quoted(text, name, separator)
    except GrandmaError:
        if '\\"' in text:
            return _quoted(text, name, separator, escapechar="\\")
        if not plain:
            raise
        return plain
    # A quote that opens one review and a quote that closes a later one would swallow rows.
    return plain if plain and len(plain) > sum(map(any, grid)) else grid


def quote_formula(cell: object) -> object:
    """A spreadsheet would run a text such as =1+1. A leading apostrophe keeps it text."""
    risky = isinstance(cell, str) and re.match(_FORMULA, cell)
    return f"'{cell}" if risky and not re.fullmatch(r"[-+]?[\d.]+", str(cell)) else cell


def unquote_formula(cell: str) -> str:
    """A text as it was before `quote_formula`."""
    return re.sub(f"^'(?={_FORMULA})", "", cell)


def _evenness(text: str, separator: str) -> tuple[float, int]:
    """How many of the first rows have the same two or more cells; then, how like labels one is."""
    lines = io.StringIO(text[:500_000])
    rows = [row for row in islice(csv.reader(lines, delimiter=separator), 300) if any(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, 0
    width, count = widths.most_common(1)[0]
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    fewest = min(len(set(column)) for column in columns)
    return round(count / len(rows), 1), -max(2, fewest)  # one value throughout is no label


def _quoted(text: str, name: str, separator: str, **dialect: Any) -> Grid:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True, **dialect
    )
    grid: Grid = []
    line = 1
    try:
        for row in reader:
            grid += [row] + [[]] * (reader.line_num - line)  # so that row numbers are line numbers
            line = reader.line_num + 1
    except csv.Error:
        if padded := re.search(rf'" +(?={re.escape(separator)}|$)', text, re.MULTILINE):
            trimmed = re.sub(padded.re.pattern, '"', text, flags=re.MULTILINE)
            return _quoted(trimmed, name, separator, **dialect)
        raise GrandmaError(
            f'{name}, line {line}: a quote (") is not closed, or has text after it. Put the '
            'whole cell in quotes and double those inside it ("").'
        ) from None
    return grid


def _unquoted(text: str, separator: str) -> Grid | None:
    """The cells with quotes as ordinary characters, if every line then has the same number."""
    if '"' not in text:
        return None
    lines = [line for line in text.split("\n") if line.strip(separator + " ")]
    if len({line.count(separator) for line in lines}) > 1 or separator not in lines[0]:
        return None
    grid = [line.split(separator) for line in lines]
    wrapped = sum(any(cell[:1] == '"' == cell[-1:] for cell in row) for row in grid[:1000])
    return grid if wrapped <= len(grid[:1000]) / 5 else None  # else the file does use quoting
