"""CSV and its relatives, as people really save them.

pandas drops stray quotes and shifts ragged rows without a word, and `csv.Sniffer` finds no
separator in a file of long quoted reviews. So we work out the dialect ourselves, and `csv` reads
the rows in strict mode.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from grandma_lib.core.decoding import TextFile
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import MAX_BYTES

_SEPARATORS = "\t;|,"  # a tie goes to the one that is rarest in prose
_DECLARED = re.compile(r'"?sep=(.)"?[^\w\n]*\n')  # Excel's first line

csv.field_size_limit(MAX_BYTES - 1)


class Row(NamedTuple):
    """The cells of a row, and the line that it starts on."""

    line: int
    cells: list[str]


def read_rows(file: TextFile, notes: list[str], one_column: bool = False) -> Iterator[Row]:
    """The rows of a delimited text, whatever its separator and its style of quoting."""
    head = file.head()
    declared = _DECLARED.match(head)
    separator = declared[1] if declared else _detect_separator(head)
    if one_column:
        separator = "\x1f"  # in no text, so commas are part of the text
    elif separator != ",":
        notes.append(f"Columns are separated by {separator!r}.")

    def lines() -> Iterator[str]:
        for number, line in enumerate(file.lines()):
            yield "\n" if declared and not number else line

    # Try each style of quoting until one parses. But in a file that uses no quoting, a quote that
    # opens one review and a quote that closes a later one would swallow the rows between them. So
    # the parse must give at least as many rows as plain splitting does.
    unquoted = _count_unquoted_rows(lines(), separator)
    failures = []
    for padded, escape in [(False, None), (True, None), (False, "\\"), (True, "\\")]:
        if escape and not any('\\"' in line for line in lines()):
            break
        try:
            count = sum(any(row.cells) for row in _parse_quoted(lines(), separator, padded, escape))
        except GrandmaError as failure:
            failures.append(failure)
            continue
        if count >= unquoted:
            return _parse_quoted(lines(), separator, padded, escape)
        break
    if not unquoted and not one_column:
        raise GrandmaError(f"{file.name}, {failures[0]}")
    return (Row(n, line.rstrip("\n").split(separator)) for n, line in enumerate(lines(), 1))


def _detect_separator(head: str) -> str:
    """The separator that gives most rows the same width or, in a tie, a column of fewest values."""
    best = (0.0, 0)
    chosen = ","
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(head), delimiter=separator)
        rows = [row for row in islice(reader, 300) if any(row)]
        if widths := Counter(len(row) for row in rows if len(row) > 1):
            width, count = widths.most_common(1)[0]
            columns = zip(*(row for row in rows if len(row) == width), strict=True)
            fewest_values = max(2, min(len(set(column)) for column in columns))
            evenness = round(count / len(rows), 1)
            if evenness and (evenness, -fewest_values) > best:
                best = (evenness, -fewest_values)
                chosen = separator
    return chosen


def _parse_quoted(
    lines: Iterable[str], separator: str, padded: bool, escape: str | None
) -> Iterator[Row]:
    """`padded` allows spaces after a closing quote, and `escape` may stand before an inner one."""
    if padded:
        padding = re.compile(rf'" +(?={re.escape(separator)}|$)')
        lines = (padding.sub('"', line) for line in lines)
    reader = csv.reader(
        lines, delimiter=separator, strict=True, skipinitialspace=True, escapechar=escape
    )
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise GrandmaError(
            f'line {line}: a quote (") is not closed, or has text after it. Put the '
            'whole cell in quotes and double those inside it ("").'
        ) from None


def _count_unquoted_rows(lines: Iterable[str], separator: str) -> int:
    """How many rows there are if quotes are ordinary characters; 0 if that makes no table."""
    widths = set()
    rows = quoted_rows = 0
    for line in lines:
        if line.strip(f"{separator} \n"):
            cells = line.rstrip("\n").split(separator)
            widths.add(len(cells))
            if len(widths) > 1 or len(cells) == 1:
                return 0
            rows += 1
            if any(cell.startswith('"') and cell.endswith('"') for cell in cells):
                quoted_rows += 1
    return rows if quoted_rows <= rows / 5 else 0  # otherwise the file does use quoting
