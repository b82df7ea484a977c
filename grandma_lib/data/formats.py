"""One file, in any of the formats that corpora come in, as a raw table."""

import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePath
from typing import Any, Literal

import pandas as pd

from grandma_lib.core.decoding import TextFile
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import File, check_size, check_whole
from grandma_lib.data.columns import Column, cell_text, find_column, is_familiar
from grandma_lib.data.delimited import Row, read_rows
from grandma_lib.data.given_trees import erase_labels
from grandma_lib.data.labels import LabelMap
from grandma_lib.data.tables import compact_table, table_from
from grandma_lib.text.prose import texts_in
from grandma_lib.trees.brackets import read_trees, without_remarks
from grandma_lib.trees.tree import SILENT, Tree

_SEPARATOR = re.compile(r"[\t,;|]")
_BETWEEN_CELLS = re.compile(r"""\S *\t|[,;|][”’'"]?[^\s”’'"]""")  # in prose, a space follows
_TREES = re.compile(r"\s*\(\s*[A-Z\d-]*\s*\([A-Z\d\W]")
_SUBTITLES = re.compile(r"\AWEBVTT|^[\d:]+[.,]\d{3} --> [\d:]+[.,]\d{3}", re.MULTILINE)
_WIDEST_SHEET = 1000  # columns
_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)")


@dataclass
class LoadRequest:
    """The arguments of `load_corpus`, and the notes that reading leaves for the user."""

    text: Column = None
    label: Column = None
    group: Column = None
    split: Column = None
    trees: Column = None
    mapping: LabelMap = None
    rows: int | Literal["all"] | None = None
    seed: int = 0
    encoding: str | None = None
    language: str | None = None
    unit: str | None = None
    # A corpus requires labels, an audit uses any that it finds, and prose is labelled by its files.
    labels: Literal["required", "optional", "ignored", "sources"] = "required"
    is_sst: bool = False  # reading SST's files sets this, as they bring a column `tree`
    notes: list[str] = field(default_factory=list)

    def decode(self, file: File) -> TextFile:
        """A file as text, with a note of its encoding."""
        text = TextFile(file, self.encoding)
        self.notes.append(text.note)
        return text


def read_file(file: File, request: LoadRequest) -> pd.DataFrame:
    """Read a file as a table. Its first bytes tell its format, where its name does not."""
    file = file.gunzipped()
    name = file.name.lower()
    magic = file.read(4)
    if magic in (b"PAR1", b"PK\x03\x04") or name.endswith((".xlsx", ".parquet")):
        return _read_binary(file, request, parquet=magic == b"PAR1")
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
    kind = format_of(name, head)
    if kind == "json":
        return compact_table(_json_records(text))
    if kind == "trees":
        request.is_sst = bool(re.match(r"\s*\(\d ", without_remarks(head)))
        return _read_bracketed(text, is_sst=request.is_sst)
    if kind == "fasttext":
        return compact_table(_fasttext_rows(text, request.notes), ["text", "label"])
    return _read_lines(text, head, request, is_table=kind == "table")


def is_text_file(path: PurePath) -> bool:
    """Whether a file's name is that of plain text, such as `emma.txt`, `notes` or `chapter.1`."""
    return bool(re.fullmatch(r"|\.txt|\.md|\.\d+", path.suffix.lower()))


def format_of(name: str, head: str) -> Literal["json", "trees", "fasttext", "table", "prose"]:
    """What the start of a file looks like."""
    if re.match(r'(\[\s*)?\{\s*"', head) or (head and re.search(r"\.(nd)?jsonl?\b", name)):
        return "json"
    if _TREES.match(without_remarks(head)):
        return "trees"
    if any(line.startswith("__label__") for line in head.split("\n")[:5]):
        return "table" if re.search(r"(?m)^__label__\w+[,;]\S", head[:1000]) else "fasttext"
    first_cells = _SEPARATOR.split(head.partition("\n")[0])
    if len(first_cells) > 1 and any(is_familiar(cell, "text") for cell in first_cells):
        return "table"
    lines = _unquoted_lines(head)
    with_cells = sum(bool(_BETWEEN_CELLS.search(line)) for line in lines)
    return "table" if with_cells > len(lines) / 2 else "prose"


def _unquoted_lines(head: str) -> list[str]:
    """The filled lines, with a letter in place of each quoted cell, which may span lines."""
    return [line for line in re.sub(r'"[^"\t]*"', "x", head).split("\n") if line.strip()]


def _read_lines(text: TextFile, head: str, request: LoadRequest, is_table: bool) -> pd.DataFrame:
    """Apply the manual's rules for whether a file's lines are cut into cells, or kept whole."""
    named = (request.text, request.label)
    has_names = named != (None, None)
    may_be_prose = is_text_file(PurePath(text.name.removesuffix(".gz"))) and not has_names
    if may_be_prose and (request.labels == "ignored" or not is_table):
        return pd.DataFrame({"text": texts_in(text.read())}, dtype=object)
    lines = _unquoted_lines(head)
    if not is_table and has_names:
        is_table = any(map(_SEPARATOR.search, lines[:1]))
    elif not is_table and all(map(_SEPARATOR.search, lines)):
        sentences = [line for line in lines if line.rstrip().endswith((".", "!", "?"))]
        is_table = request.labels == "required" or len(sentences) < len(lines) / 2
    rows = read_rows(text, request.notes, one_column=not is_table)
    return table_from(rows, text.name, named, request.notes)


def _read_binary(file: File, request: LoadRequest, parquet: bool) -> pd.DataFrame:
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
    """A sheet's rows, all as wide as its first ones. One stray cell makes its stated size huge."""
    sheet.reset_dimensions()

    def filled(row: tuple[Any, ...]) -> list[str]:
        cells = list(map(_sheet_cell_text, row[:_WIDEST_SHEET]))
        while cells and not cells[-1]:
            cells.pop()
        return cells

    width = max([2, *(len(filled(row)) for row in islice(sheet.iter_rows(), 1000))])
    for line, row in enumerate(sheet.iter_rows(), 1):
        yield Row(line, (filled(row) + [""] * width)[:width])


def _sheet_cell_text(cell: Any) -> str:
    value = None if cell.data_type == "e" else cell.value  # an error, such as #REF!
    return cell_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def _only_usable_sheet(sheets: list[Any], name: str, request: LoadRequest) -> pd.DataFrame:
    """The one sheet with texts and labels or, if labels are not needed, the one with texts."""
    with_texts = {}
    with_labels = {}
    failures = []
    named = (request.text, request.label)
    for sheet in sheets:
        notes = [f"Read the sheet {sheet.title!r}."]
        try:
            table = table_from(_rows_of(sheet), name, named, notes, has_margin=True)
            if len(sheets) > 1:
                texts = find_column(table, "text", request.text)
                with_texts[sheet.title] = table, notes
                find_column(table, "label", request.label, [texts])
            with_labels[sheet.title] = table, notes
        except GrandmaError as error:
            failures.append(f"Sheet {sheet.title!r}: {error}")
    usable = with_labels if with_labels or request.labels == "required" else with_texts
    if not usable:
        raise GrandmaError(" ".join(failures))
    if len(usable) > 1:
        raise GrandmaError(f"{name!r} has data on sheets {list(usable)}. Save one of them alone.")
    [(table, notes)] = usable.values()
    request.notes += notes
    return table


def _json_records(text: TextFile) -> Iterator[dict[str, Any]]:
    first_lines = list(islice(filter(str.strip, text.lines()), 2))
    is_json_lines = len(first_lines) > 1 and re.fullmatch(r"\s*\{.*\}\s*", first_lines[0])
    for number, line in enumerate(text.lines() if is_json_lines else [text.read()]):
        try:
            value = json.loads(line.rstrip()) if line.strip() else []
        except (json.JSONDecodeError, RecursionError) as error:
            where = f"line {number + getattr(error, 'lineno', 1)}"
            raise GrandmaError(f"{text.name}, {where}: not valid JSON. Export it again.") from None
        for record in [value] if is_json_lines and value else _records_in(value):
            if not isinstance(record, dict):
                raise GrandmaError(f"{text.name!r} holds no objects. Write an object for each row.")
            if "annotations" in record and isinstance(record.get("data"), dict):
                raise GrandmaError(
                    f"{text.name!r} is Label Studio's full JSON. Export as CSV or JSON-MIN instead."
                )
            yield record


def _records_in(value: Any) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if value and all(isinstance(inner, dict) for inner in value.values()):
        return pd.DataFrame(value, dtype=object).to_dict("records")  # pandas' to_json()
    lists = {key: inner for key, inner in value.items() if isinstance(inner, list) and inner}
    keys = [key for key, inner in lists.items() if isinstance(inner[0], dict)]
    if len(keys) > 1:
        raise GrandmaError(f"The JSON has objects under {keys}. Save the list of rows by itself.")
    return lists[keys[0]] if keys else [value]  # as in {"data": [...]}


def _read_bracketed(text: TextFile, is_sst: bool) -> pd.DataFrame:
    """The root's label is the class. SST's trees come along, without their nodes' sentiments."""

    def row_of(tree: Tree) -> list[str]:
        words = " ".join(tree.without(lambda node: node.label == SILENT).tokens())
        return [words, tree.label, str(erase_labels(tree))] if is_sst else [words, tree.label]

    names = ["text", "label", "tree"] if is_sst else ["text", "label"]
    try:
        return compact_table(map(row_of, read_trees(text.read())), names)
    except GrandmaError as error:
        raise GrandmaError(f"{text.name}: {error}") from None


def _fasttext_rows(text: TextFile, notes: list[str]) -> Iterator[tuple[str, str]]:
    has_begun = False
    for line in filter(str.strip, text.lines()):
        labels = _FASTTEXT.findall(line)
        if labels or has_begun:
            has_begun = True
            yield _FASTTEXT.sub("", line), str(labels)
        else:
            notes.append(f"Left out the heading {line.strip()[:60]!r}.")
