"""From a file, a folder, an archive, a pattern or a list of paths to one raw table."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import (
    File,
    check_size,
    existing,
    gunzipped_together,
    holds_files,
    members,
)
from grandma_lib.data.columns import Ambiguous
from grandma_lib.data.formats import PROSE_ENDING, Request, read_file
from grandma_lib.data.parts import PARTS, part_named_by
from grandma_lib.data.tables import compact_table
from grandma_lib.text.prose import paragraphs_in

NAMES_ARE_NO_LABELS = "A file's name is never read as a label."
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx", ".gz")
_ABOUT = re.compile(r"readme|licen[cs]e|thumbs|desktop", re.IGNORECASE)
_NUMBERED = re.compile(r"[a-z]+[\W_]*(part|shard|chunk)?[\W_]*\d+(-of-\d+)?\)?")  # train_2


class Raw(NamedTuple):
    """A table as it was read, and the file of each row. A text's own file counts as its folder.

    The table's index is each row's place in its file.
    """

    name: str
    table: pd.DataFrame
    origins: pd.Categorical
    documents: Sequence[PurePosixPath] = ()  # where each text has a file of its own

    def files_of(self, rows: np.ndarray) -> list[str] | None:
        """The file of each of these rows, if there are several files."""
        if self.documents:
            return [str(self.documents[row]) for row in rows]
        return list(self.origins[rows]) if len(self.origins.categories) > 1 else None

    @classmethod
    def of_one(cls, name: str, table: pd.DataFrame) -> "Raw":
        """A table with a single origin."""
        return cls(name, table, pd.Categorical.from_codes(np.zeros(len(table), np.int8), [name]))


def paths_of(source: str | Path | Sequence[str | Path], otherwise: str) -> list[Path]:
    """The paths that exist. A pattern such as `*.csv` stands for all that it matches."""
    paths: list[Path] = []
    for one in [source] if isinstance(source, str | Path) else source:
        spelt = os.path.expanduser(one)
        matches = [] if os.path.exists(spelt) else sorted(glob.glob(spelt, recursive=True))
        data = [Path(match) for match in matches if _is_data(PurePosixPath(match))]
        paths += data or [existing(one, "corpus", otherwise)]
    return list({path.resolve(): path for path in paths}.values())


def read_paths(paths: Sequence[Path], request: Request) -> Raw:
    """Whatever is at these paths, as one table. Several files are read as their folder would be."""
    if request.unit:
        return _read_paragraphs(paths, request)
    if len(paths) > 1:
        return _read_listed([Path(os.path.abspath(path)) for path in paths], request)
    [path] = paths
    name = path.resolve().name
    stem = name.split(".")[0] or name
    if not holds_files(path):
        return Raw.of_one(stem, read_file(File.at(path), request))
    with members(path) as files:
        data = [file for file in files if _is_data(file.path)]
        if skipped := [file.name for file in files if not _is_data(file.path)]:
            request.notes.append(
                f"Left out {len(skipped):,} files that are not data, such as {min(skipped)!r}."
            )
        return _read_classes(stem, data, request) or _read_tables(
            stem, data, _tables(data, request), request
        )


@contextmanager
def _files_at(paths: Sequence[Path]) -> Iterator[list[File]]:
    if len(paths) == 1 and holds_files(paths[0]):
        with members(paths[0]) as files:
            yield [file for file in files if _is_data(file.path)]
    else:
        whole = [Path(os.path.abspath(path)) for path in paths]
        root = os.path.commonpath([path.parent for path in whole])
        yield [File.at(path, path.relative_to(root).as_posix()) for path in whole]


def holds_long_prose(paths: Sequence[Path], request: Request) -> bool:
    """Whether these are mostly plain text files, of more than about a page on average."""
    with _files_at(paths) as files:
        prose = [file for file in files if _is_prose(file.path)]
        if len(prose) <= len(files) / 2 or sum(file.size for file in prose) <= 2000 * len(prose):
            return False
        head = request.decode(prose[0]).head()
        return not re.match(r"\s*\(\s*\S*\s*\(|__label__|.*\S\t", head)


def _read_paragraphs(paths: Sequence[Path], request: Request) -> Raw:
    name = Path(os.path.commonpath([path.resolve() for path in paths])).name.split(".")[0]
    with _files_at(paths) as files:
        prose = [file for file in files if _is_prose(file.path)]
        check_size(name, sum(file.size for file in prose))
        data = {file.path: file.read() for file in prose}
    if not data:
        raise GrandmaError(f"unit is 'paragraph', but {name!r} has no .txt file. Leave `unit` out.")
    shared = len(os.path.commonprefix([path.parent.parts for path in data]))
    rows, documents, places = [], [], []
    for path in sorted(data):
        text = request.decode(File.holding(data[path], path.name)).read()
        label = (*path.parent.parts, path.stem)[shared]
        for place, paragraph in enumerate(paragraphs_in(text)):
            rows.append((paragraph, label))
            documents.append(path)
            places.append(place)
    table = compact_table(rows, ["text", "label"]).set_axis(places)
    return Raw(name, table, pd.Categorical([str(path.parent) for path in documents]), documents)


def _read_listed(paths: list[Path], request: Request) -> Raw:
    if folder := next(filter(holds_files, paths), None):
        raise GrandmaError(
            f"{folder.name!r} is a folder or an archive. Give it alone, or list files."
        )
    root = Path(os.path.commonpath(paths))
    files = [File.at(path, path.relative_to(root).as_posix()) for path in paths]
    return _read_classes(root.name, files, request) or _read_tables(
        root.name, files, files, request
    )


def _is_data(path: PurePosixPath) -> bool:
    known = path.suffix.lower() in (*_TABLES, ".mrg") or _is_prose(path)
    return known and not _ABOUT.fullmatch(path.stem) and path.parent.name != "unsup"


def _is_prose(path: PurePosixPath) -> bool:
    return bool(PROSE_ENDING.fullmatch(path.suffix.lower()))


def _has_labels_inside(file: File) -> bool:
    """Whether a .txt file holds SST's trees or fastText's lines."""
    return bool(re.match(rb"\(\d \(|__label__", file.read(20)))


def _tables(files: list[File], request: Request) -> list[File]:
    """The train, dev and test files if there are such; else the tables; else all."""
    stems = {file: file.name.lower().split(".")[0] for file in files}
    parts = [file for file in files if stems[file] in PARTS]
    if not parts:
        return [file for file in files if file.path.suffix.lower() in _TABLES] or files
    named = {part_named_by(file.name) for file in parts}
    first = parts[0]
    for file in files:
        if stems[file] in PARTS or file.path.suffix != first.path.suffix:
            continue
        part = part_named_by(file.name)
        if part and (part not in named or _NUMBERED.fullmatch(stems[file])):  # dev_set, train_2
            parts.append(file)
        elif _columns_of(file, request) == _columns_of(first, request):
            raise Ambiguous(
                f"{file.name!r} has the columns of {first.name!r}, so it may hold more rows, or "
                "be a copy. Give a list or a pattern of the files to read, or move it away."
            )
    return parts


def _columns_of(file: File, request: Request) -> set[str] | None:
    try:
        return set(read_file(file, replace(request, notes=[])).columns)
    except GrandmaError:
        return None  # no table, so no rows of the corpus


def _read_classes(name: str, files: list[File], request: Request) -> Raw | None:
    """A text in each file, and a folder for each class; None if the files are not laid out so."""
    prose = [file for file in files if _is_prose(file.path)]
    paths = sorted(file.path for file in prose)
    classes = _classes_of(paths, name) if request.labelled else dict.fromkeys(paths, "")
    one_class = request.labelled and len(set(classes.values())) < 2
    if not classes or one_class or _has_labels_inside(min(prose, key=lambda file: file.path)):
        return None
    if others := len(files) - len(classes):
        request.notes.append(f"Left out {others:,} files that are not texts in a class's folder.")
    wanted = [file for file in prose if file.path in classes]
    check_size(name, sum(file.size for file in wanted))
    # Decoding looks at a file twice, and going back in a tar means unpacking it from its start.
    data = {file.path: file.read() for file in wanted}
    rows = (
        (request.decode(File.holding(data.pop(path), path.name)).read(), label)
        for path, label in classes.items()
    )
    origins = pd.Categorical([str(path.parent) for path in classes])
    table = compact_table(rows, ["text", "label"]).set_axis(np.zeros(len(classes), int))
    return Raw(name, table, origins, list(classes))


def _classes_of(documents: list[PurePosixPath], name: str) -> dict[PurePosixPath, str]:
    """The class folder of each document that has one. `train` and `test` folders are no classes."""
    folders = {p: [part for part in p.parent.parts if part.lower() not in PARTS] for p in documents}
    shared = len(os.path.commonprefix([parts for parts in folders.values() if parts]))
    below = {inner: parts[shared:] for inner, parts in folders.items() if parts[shared:]}
    if deep := next((parts for parts in below.values() if len(parts) > 1), None):
        raise GrandmaError(
            f"In {name!r}, the class of the texts in {'/'.join(deep)!r} could be either folder. "
            "Put each text directly into its class's folder."
        )
    return {inner: parts[0] for inner, parts in below.items()}


def _read_tables(name: str, files: list[File], tables: list[File], request: Request) -> Raw:
    """The `tables` among the files, one below the other."""
    if not tables:
        raise GrandmaError(
            f"{name!r} holds no data files. Give one file, several with the same "
            "columns, or a folder with a folder of texts for each of two or more classes."
        )
    tables = sorted(tables, key=lambda file: file.path)
    unpacked = gunzipped_together(name, tables)
    listed = ", ".join(file.name for file in tables[:9])
    listed += f" and {len(tables) - 9:,} more" if len(tables) > 9 else ""
    if request.labelled and len(tables) > 1 and all(map(_could_be_a_class, tables)):
        request.notes.append(
            f"{NAMES_ARE_NO_LABELS} If {name!r} holds a file for each class ({listed}), put "
            "the texts into one table with a label column."
        )
    read = [read_file(file, request) for file in unpacked]
    if len({frozenset(table.columns) for table in read}) > 1:
        raise GrandmaError(f"The files in {name!r} differ in their columns: {listed}. Give one.")
    note = f"Read as one corpus: {listed}."
    if unread := sorted(file.name for file in set(files) - set(tables)):
        note += f" Left out: {', '.join(unread[:5])}."
    request.notes.append(note)
    codes = np.repeat(np.arange(len(tables), dtype=np.int32), list(map(len, read)))
    origins = pd.Categorical.from_codes(codes, [str(file.path) for file in tables])
    return Raw(name, pd.concat(read), origins)


def _could_be_a_class(file: File) -> bool:
    named_as_part = file.path.stem.lower() in PARTS
    return _is_prose(file.path) and not named_as_part and not _has_labels_inside(file)
