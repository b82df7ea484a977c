"""One file, in any of the formats that corpora come in, as a raw table."""

import csv
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

import pandas as pd

from grandma_lib.core.decoding import TextFile
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import File, check_size, check_whole
from grandma_lib.data.columns import Column, cell_text, find_column, is_heading, is_text_heading
from grandma_lib.data.delimited import Row, read_rows
from grandma_lib.data.given_trees import blanked
from grandma_lib.data.tables import TooManyCells, compact_table, table_from
from grandma_lib.text.languages import ENGLISH
from grandma_lib.trees.brackets import read_trees
from grandma_lib.trees.tree import SILENT, Tree

PROSE_ENDING = re.compile(r"|\.txt|\.md|\.\d+")
_TREES = re.compile(r"\s*\(\s*[A-Z\d-]*\s*\([A-Z\d\W]")
_SUBTITLES = re.compile(r"\AWEBVTT|^[\d:]+[.,]\d{3} --> [\d:]+[.,]\d{3}", re.MULTILINE)
_WIDEST_SHEET = 1000  # columns
_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)")


@dataclass
class Request:
    """What the user said about a corpus, and the notes that reading it leaves for them."""

    text: Column = None
    label: Column = None
    encoding: str | None = None
    language: str = ENGLISH
    unit: str | None = None
    labelled: bool = True  # if not, plain prose is welcome too
    prose_first: bool = False  # whether a .txt file whose commas read as prose is prose
    keeps_unlabelled: bool = False
    found_trees: bool = False  # set on reading files that are trees, with their column `tree`
    notes: list[str] = field(default_factory=list)

    def decode(self, file: File) -> TextFile:
        """A file as text, with a note of its encoding."""
        text = TextFile(file, self.encoding)
        if text.note not in self.notes:
            self.notes.append(text.note)
        return text


def read_file(file: File, request: Request) -> pd.DataFrame:
    """The columns of a file. Its first bytes tell its format, where its name does not."""
    file = file.gunzipped()
    name = file.name.lower()
    magic = file.read(4)
    if magic in (b"PAR1", b"PK\x03\x04") or name.endswith((".xlsx", ".parquet")):
        return _binary(file, request, parquet=magic == b"PAR1")
    if magic == b"\xd0\xcf\x11\xe0":
        raise GrandmaError(f"{file.name!r} is an old Excel file (.xls). Save it as .xlsx or CSV.")
    text = request.decode(file)
    head = text.head().lstrip()
    if re.match(r"<(!doctype|html|\?xml)", head, re.IGNORECASE):
        raise GrandmaError(f"{file.name!r} is a web page, not data. Download the file itself.")
    if _SUBTITLES.search(head[:1000]):
        raise GrandmaError(
            f"{file.name!r} holds subtitles, whose lines are cut by time and not by sentence. "
            "Save their words as plain text, or as a table of texts and labels."
        )
    if re.match(r'(\[\s*)?\{\s*"', head) or (head and re.search(r"\.(nd)?jsonl?\b", name)):
        return compact_table(_json_records(text, one_array=head.startswith("[")))
    if _TREES.match(head):
        return _bracketed(text, request, is_sst=bool(re.match(r"\(\d ", head)))
    if any(line.startswith("__label__") for line in head.split("\n")[:5]):
        if not re.search(r"(?m)^__label__\w+[,;]\S", head[:1000]):
            return compact_table(_fasttext_rows(text, request.notes), ["text", "label"])
    named = (request.text, request.label)
    if not request.labelled and is_text_heading(head.partition("\n")[0]):
        cells = csv.reader(text.lines(), delimiter="\x1f")  # one column: commas are text
        return table_from(map(Row._make, enumerate(cells, 1)), file.name, named, request.notes)
    is_prose = PROSE_ENDING.fullmatch(PurePath(name.removesuffix(".gz")).suffix)
    wants_prose = not request.labelled or (request.prose_first and _reads_as_prose(head))
    if wants_prose and request.text is None and is_prose:
        return _prose(text.read())
    return table_from(read_rows(text, request.notes), file.name, named, request.notes)


def _reads_as_prose(head: str) -> bool:
    """Whether there is no header, and no separator but those that a space follows."""
    first_cells = re.split("[,;|]", head.partition("\n")[0])
    return not any(map(is_heading, first_cells)) and not re.search(
        r"\t|[,;|][^\s\d]|\D[,;|]\d", head
    )


def _prose(text: str) -> pd.DataFrame:
    """A text for each paragraph or, if there is no blank line, for each line."""
    paragraphs = re.split(r"\n\s*\n", text.strip())
    texts = paragraphs if len(paragraphs) > 1 else text.split("\n")
    return pd.DataFrame({"text": texts}, dtype=object)


def _binary(file: File, request: Request, parquet: bool) -> pd.DataFrame:
    from openpyxl import load_workbook
    from pyarrow.parquet import read_metadata

    with file.open() as stream:
        try:
            if parquet:
                about = read_metadata(stream)
                groups = map(about.row_group, range(about.num_row_groups))
                check_size(file.name, sum(group.total_byte_size for group in groups))
                return pd.read_parquet(stream).reset_index(drop=True)
            with zipfile.ZipFile(stream) as book:
                check_whole(file.name, sum(info.file_size for info in book.infolist()))
            with closing(load_workbook(stream, read_only=True, data_only=True)) as workbook:
                return _only_usable_sheet(workbook.worksheets, file.name, request)
        except GrandmaError:
            raise
        except Exception as error:  # openpyxl and pyarrow raise many kinds
            raise GrandmaError(
                f"{file.name!r} is not a whole xlsx or Parquet file ({type(error).__name__}). "
                "Save it again."
            ) from None


def _rows_of(sheet: Any) -> Iterator[Row]:
    """A sheet's rows, as far as they are filled: one stray cell makes a sheet's own size huge."""
    sheet.reset_dimensions()

    def filled(row: tuple[Any, ...]) -> list[str]:
        cells = ["" if cell.data_type == "e" else _as_typed(cell.value) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    rows = map(filled, sheet.iter_rows())
    head = list(islice(rows, 1000))
    width = max([2, *(len(cells) for cells in head if len(cells) <= _WIDEST_SHEET)])
    for line, cells in enumerate(chain(head, rows), 1):
        yield Row(line, cells + [""] * (width - len(cells)))


def _as_typed(value: object) -> str:
    return cell_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def _only_usable_sheet(sheets: list[Any], name: str, request: Request) -> pd.DataFrame:
    from openpyxl.utils import get_column_letter

    usable = {}
    failures = []
    for sheet in sheets:
        title = sheet.title
        notes: list[str] = []
        rows = _rows_of(sheet)
        try:
            table = table_from(rows, name, (request.text, request.label), notes)
            if len(sheets) > 1:
                texts = find_column(table, "text", request.text)
                find_column(table, "label", request.label, [texts])
                notes.append(f"Read the sheet {title!r}, of {len(sheets)}.")
            usable[title] = table, notes
        except TooManyCells as error:
            cell = f"{get_column_letter(error.column)}{error.line}"
            remedy = "Delete it, or give its column a heading."
            failures.append(
                GrandmaError(f"{name}: the cell {cell} lies outside the table. {remedy}")
            )
        except GrandmaError as error:
            failures.append(error)
    if len(usable) > 1:
        raise GrandmaError(f"{name!r} has data on sheets {list(usable)}. Save one of them alone.")
    if not usable:
        raise min(failures, key=lambda error: "is empty" in str(error))
    [(table, notes)] = usable.values()
    request.notes += notes
    return table


def _json_records(text: TextFile, one_array: bool) -> Iterator[dict[str, Any]]:
    for number, line in enumerate([text.read()] if one_array else text.lines()):
        try:
            value = json.loads(line.rstrip()) if line.strip() else []
        except (json.JSONDecodeError, RecursionError) as error:
            where = f"line {number + getattr(error, 'lineno', 1)}"
            raise GrandmaError(
                f"{text.name}, {where}: not valid JSON. Write an object a line."
            ) from None
        if isinstance(value, dict) and value and all(isinstance(v, dict) for v in value.values()):
            value = pd.DataFrame(value, dtype=object).to_dict("records")  # pandas' to_json()
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise GrandmaError(
                    f"{text.name!r} holds values that are not objects. Write an object a line."
                )
            yield record


def _bracketed(text: TextFile, request: Request, is_sst: bool) -> pd.DataFrame:
    """The root's label is the class. SST's trees come along, less their nodes' sentiments."""
    request.found_trees = is_sst

    def row_of(tree: Tree) -> list[str]:
        words = " ".join(tree.without(lambda node: node.label == SILENT).tokens())
        return [words, tree.label, *([str(blanked(tree))] if is_sst else [])]

    try:
        names = ["text", "label", *(["tree"] if is_sst else [])]
        return compact_table(map(row_of, read_trees(text.read())), names)
    except GrandmaError as error:
        raise GrandmaError(f"{text.name}: {error}") from None


def _fasttext_rows(text: TextFile, notes: list[str]) -> Iterator[tuple[str, str]]:
    begun = False
    for number, line in enumerate(text.lines(), 1):
        labels = _FASTTEXT.findall(line)
        if len(labels) > 1:
            raise GrandmaError(
                f"{text.name}, line {number} has the labels {labels}. Keep one a line."
            )
        begun |= bool(labels)
        if line.strip() and begun:
            yield _FASTTEXT.sub("", line), "".join(labels)
        elif line.strip():
            notes.append(f"Left out the heading {line.strip()[:60]!r}.")
