"""From a file, a folder or an archive to a raw table."""

import csv
import io
import json
import os
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import ARCHIVES, check_size, decode, gunzip, members, read_bytes
from grandma_lib.data.columns import Column, find_column, is_text_heading, table_from
from grandma_lib.data.delimited import read_grid
from grandma_lib.trees.brackets import read_trees

NAMES_ARE_NO_LABELS = "A file's name is never read as a label."
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx", ".gz")
_PROSE = re.compile(r"|\.txt|\.md|\.\d+")
_ABOUT = re.compile(r"readme|licen[cs]e|thumbs|desktop", re.IGNORECASE)
_PARTS = {"train", "test", "dev", "val", "valid", "validation"}
_TREES = re.compile(r"\s*\(\s*[A-Z\d-]*\s*\([A-Z\d\W]")
_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)")


def read_table(
    path: Path, named: Sequence[Column], notes: list[str], labelled: bool = True
) -> pd.DataFrame:
    """Whatever is at `path`, as columns. Unless `labelled`, plain prose is welcome too."""
    if not path.is_dir() and not path.name.lower().endswith(ARCHIVES):
        return _one_file(path.name, read_bytes(path), named, notes, labelled)

    skipped: list[str] = []

    def wanted(inner: PurePosixPath) -> bool:
        suffix = inner.suffix.lower()
        known = suffix in (*_TABLES, ".mrg") or _PROSE.fullmatch(suffix)
        useful = known and not _ABOUT.fullmatch(inner.stem) and inner.parent.name != "unsup"
        skipped.extend([] if useful else [inner.name])
        return bool(useful)

    files = dict(sorted(members(path, wanted)))
    if skipped:
        notes.append(
            f"Left out {len(skipped):,} files that are not data, such as {min(skipped)!r}."
        )
    prose = [inner for inner in files if _PROSE.fullmatch(inner.suffix.lower())]
    tabular = any(re.match(rb"\(\d \(|__label__", files[inner]) for inner in prose[:1])
    classes = _classes_of(prose, path.name) if labelled else dict.fromkeys(prose, "")
    if classes and not tabular and (not labelled or len(set(classes.values())) > 1):
        if others := len(files) - len(classes):
            notes.append(f"Left out {others:,} files that are not texts in a class's folder.")
        rows = [(decode(files[p], str(p), notes), label) for p, label in classes.items()]
        return pd.DataFrame(rows, columns=["text", "label"], dtype=object)

    tables = [inner for inner in files if inner.name.lower().split(".")[0] in _PARTS]
    tables = tables or [inner for inner in files if inner.suffix.lower() in _TABLES] or list(files)
    if not tables or len(tables) > 100:
        raise GrandmaError(
            f"{path.name!r} holds {len(tables)} data files. Give one file, a few with the same "
            "columns, or a folder with a folder of texts for each of two or more classes."
        )
    listed = ", ".join(inner.name for inner in tables)
    in_parts = any(inner.stem.lower() in _PARTS for inner in tables)
    if labelled and len(tables) > 1 and tables == prose and not (tabular or in_parts):
        notes.append(
            f"{NAMES_ARE_NO_LABELS} If {path.name!r} holds a file for each class ({listed}), put "
            "the texts into one table with a label column."
        )
    parts = [_one_file(p.name, gunzip(p.name, files[p]), named, notes, labelled) for p in tables]
    if len({tuple(part.columns) for part in parts}) > 1:
        raise GrandmaError(
            f"The files in {path.name!r} differ in their columns: {listed}. Give one."
        )
    unread = ", ".join([inner.name for inner in files if inner not in tables][:5])
    notes.append(f"Read as one corpus: {listed}." + f" Left out: {unread}." * bool(unread))
    return pd.concat(parts, ignore_index=True)


def _classes_of(documents: list[PurePosixPath], name: str) -> dict[PurePosixPath, str]:
    """The class folder of each document that has one. `train` and `test` folders are no classes."""
    folders = {
        p: [part for part in p.parent.parts if part.lower() not in _PARTS] for p in documents
    }
    shared = len(os.path.commonprefix([parts for parts in folders.values() if parts]))
    below = {inner: parts[shared:] for inner, parts in folders.items() if parts[shared:]}
    if deep := next((parts for parts in below.values() if len(parts) > 1), None):
        raise GrandmaError(
            f"In {name!r}, the class of the texts in {'/'.join(deep)!r} could be either folder. "
            "Put each text directly into its class's folder."
        )
    return {inner: parts[0] for inner, parts in below.items()}


def _one_file(
    name: str, data: bytes, named: Sequence[Column], notes: list[str], labelled: bool
) -> pd.DataFrame:
    if data.startswith((b"PAR1", b"PK\x03\x04")) or name.lower().endswith((".xlsx", ".parquet")):
        return _binary(name, data, named, notes)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise GrandmaError(f"{name!r} is an old Excel file (.xls). Save it as .xlsx or CSV.")
    text = decode(data, name, notes)
    head = text[:100_000].lstrip()
    if re.match(r"<(!doctype|html|\?xml)", head, re.IGNORECASE):
        raise GrandmaError(f"{name!r} is a web page, not data. Download the file itself.")
    if re.match(r'(\[\s*)?\{\s*"', head) or (head and re.search(r"\.(nd)?jsonl?\b", name.lower())):
        return _json(text, name)
    if _TREES.match(head):
        return _bracketed(text, name)
    if any(line.startswith("__label__") for line in head.split("\n")[:5]):
        if not re.search(r"(?m)^__label__\w+[,;]\S", head[:1000]):
            return _fasttext(text, name, notes)
    if not labelled and is_text_heading(head.partition("\n")[0]):  # one column: commas are text
        grid = list(csv.reader(io.StringIO(text), delimiter="\x1f"))
        return table_from(grid, name, named, notes)
    if (
        not labelled
        and named[0] is None
        and _PROSE.fullmatch(Path(name.lower().removesuffix(".gz")).suffix)
    ):
        texts = re.split(r"\n\s*\n" if re.search(r"\n\s*\n", text.strip()) else r"\n", text)
        return pd.DataFrame({"text": texts}, dtype=object)
    return table_from(read_grid(text, name, notes), name, named, notes)


def _binary(name: str, data: bytes, named: Sequence[Column], notes: list[str]) -> pd.DataFrame:
    try:
        if data.startswith(b"PAR1"):
            from pyarrow.parquet import read_metadata

            about = read_metadata(io.BytesIO(data))
            groups = map(about.row_group, range(about.num_row_groups))
            check_size(name, sum(group.total_byte_size for group in groups))
            return pd.read_parquet(io.BytesIO(data))
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            check_size(name, sum(info.file_size for info in book.infolist()))
        sheets = pd.read_excel(
            io.BytesIO(data), None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    except GrandmaError:
        raise
    except Exception as error:  # openpyxl and pyarrow raise many kinds
        raise GrandmaError(
            f"{name!r} is not a whole xlsx or Parquet file ({type(error).__name__}). Save it again."
        ) from None

    usable, failure = {}, GrandmaError(f"{name!r} is empty. Give a sheet of texts and labels.")
    for title, sheet in sheets.items():
        told: list[str] = []
        grid = [[cell_text(cell) for cell in row] for row in sheet.to_numpy().tolist()]
        try:
            if grid:
                table = table_from(grid, name, named, told)
                if len(sheets) > 1:
                    find_column(table, "label", named[1], [find_column(table, "text", named[0])])
                    told.append(f"Read the sheet {title!r}, of {len(sheets)}.")
                usable[title] = table, told
        except GrandmaError as error:
            failure = error
    if len(usable) > 1:
        raise GrandmaError(f"{name!r} has data on sheets {list(usable)}. Save one of them alone.")
    if not usable:
        raise failure
    table, told = usable.popitem()[1]
    notes += told
    return table


def cell_text(cell: object) -> str:
    """A cell of any type as text. Only a truly missing value is empty; "None" is a word."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return decode(cell, "a cell", [])
    if not pd.api.types.is_scalar(cell):
        raise GrandmaError(f"A cell holds {str(cell)[:40]}, not one value. Choose another column.")
    return "" if pd.isna(cell) else str(cell)


def _json(text: str, name: str) -> pd.DataFrame:
    lines = [text] if text.lstrip().startswith("[") else text.split("\n")
    records = []
    for number, line in enumerate(lines):
        try:
            value = json.loads(line) if line.strip() else []
        except (json.JSONDecodeError, RecursionError) as error:
            where = f"line {number + getattr(error, 'lineno', 1)}"
            raise GrandmaError(
                f"{name}, {where}: not valid JSON. Write an object a line."
            ) from None
        if isinstance(value, dict) and value and all(isinstance(v, dict) for v in value.values()):
            value = pd.DataFrame(value, dtype=object).to_dict("records")  # pandas' to_json()
        records += value if isinstance(value, list) else [value]
    if not all(isinstance(record, dict) for record in records):
        raise GrandmaError(f"{name!r} holds values that are not objects. Write an object a line.")
    return pd.DataFrame(records, dtype=object)


def _bracketed(text: str, name: str) -> pd.DataFrame:
    try:
        rows = [
            (" ".join(tree.without(lambda node: node.label == "-NONE-").tokens()), tree.label)
            for tree in read_trees(text)
        ]
    except GrandmaError as error:
        raise GrandmaError(f"{name}: {error}") from None
    return pd.DataFrame(rows, columns=["text", "label"], dtype=object)


def _fasttext(text: str, name: str, notes: list[str]) -> pd.DataFrame:
    rows: list[tuple[str, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        labels = _FASTTEXT.findall(line)
        if len(labels) > 1:
            raise GrandmaError(f"{name}, line {number} has the labels {labels}. Keep one a line.")
        if not labels and not rows and line.strip():
            notes.append(f"Left out the heading {line[:60]!r}.")
        elif line.strip():
            rows.append((_FASTTEXT.sub("", line), "".join(labels)))
    return pd.DataFrame(rows, columns=["text", "label"], dtype=object)
