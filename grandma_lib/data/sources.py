"""From a file, a folder, an archive, a pattern or a list of paths to one raw table."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError, choose, counted, shortened
from grandma_lib.core.files import (
    File,
    check_size,
    existing_path,
    gunzipped_together,
    holds_files,
    members,
)
from grandma_lib.data.formats import Request, format_of, is_text_file, read_file
from grandma_lib.data.named import CORPORA
from grandma_lib.data.parts import PARTS, part_named_by
from grandma_lib.data.tables import compact_table
from grandma_lib.text.prose import paragraphs_in

_LONG_FILE = 2000  # bytes: about a page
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

    def files_of(self, rows: np.ndarray) -> dict[str, list[str]]:
        """The column `source_file` for these rows, unless they all come from a single table."""
        if self.documents:
            return {"source_file": [str(self.documents[row]) for row in rows]}
        return {"source_file": list(self.origins[rows])} if self.origins.codes.any() else {}

    @classmethod
    def of_one(cls, name: str, table: pd.DataFrame) -> "Raw":
        """A table with a single origin."""
        return cls(name, table, pd.Categorical.from_codes(np.zeros(len(table), np.int8), [name]))


def paths_of(source: object) -> list[Path]:
    """The paths that exist. A pattern such as `*.csv` stands for all that it matches."""
    listed: Any = source if isinstance(source, list | tuple) else [source]
    if not listed or not all(isinstance(one, str | Path) for one in listed):
        raise GrandmaError(f"corpus is {shortened(source)}; give a name, paths or a DataFrame.")
    paths: list[Path] = []
    for one in listed:
        spelt = os.path.expanduser(one)
        matches = [] if os.path.exists(spelt) else sorted(glob.glob(spelt, recursive=True))
        data = [Path(match) for match in matches if _is_data(PurePosixPath(match))]
        paths += data or [existing_path(one, "corpus", f", or use one of {', '.join(CORPORA)}")]
    return list({path.resolve(): path for path in paths}.values())


def read_paths(paths: Sequence[Path], request: Request) -> Raw:
    """Whatever is at these paths, as one table. Several files are read as their folder would be."""
    whole = Path(os.path.commonpath([path.resolve() for path in paths])).name
    name = whole.split(".")[0] or whole
    is_folder = holds_files(paths[0])
    with _files_at(paths) as found:
        files = [file for file in found if not is_folder or _is_data(file.path)]
        if request.unit is not None:
            labels = _sources_of(files, name, request.unit)
        elif len(files) == 1 and not is_folder:
            return Raw.of_one(name, read_file(files[0], request))
        else:
            labels = _classes_of(files, name, request)
        if labels:
            files = [file for file in files if file.path in labels]
        elif is_folder:
            files = _tables(files, request)
        if unread := sorted(file.name for file in set(found) - set(files)):
            request.notes.append(f"Left out {counted(len(unread), 'file')}: {_listed(unread)}.")
        if labels:
            return _read_documents(name, files, labels, request)
        return _read_tables(name, files, request)


def holds_long_prose(paths: Sequence[Path]) -> bool:
    """Whether these are mostly files of prose, which average more than a page."""
    with _files_at(paths) as found:
        files = [file for file in found if _is_data(file.path)]
        sizes = [file.size for file in files if is_text_file(file.path)]
        return _are_prose(files) and sum(sizes) > _LONG_FILE * len(sizes)


def _files_at(paths: Sequence[Path]) -> AbstractContextManager[list[File]]:
    """The files of one folder or archive, or else those that are listed."""
    if folder := next(filter(holds_files, paths), None):
        if len(paths) > 1:
            raise GrandmaError(f"{folder.name!r} holds other files. Give it alone, or list files.")
        return members(folder)
    whole = [Path(os.path.abspath(path)) for path in paths]
    root = os.path.commonpath([path.parent for path in whole])
    return nullcontext([File.at(path, path.relative_to(root).as_posix()) for path in whole])


def _listed(names: list[str]) -> str:
    return ", ".join(names[:9]) + (f" and {len(names) - 9:,} more" if len(names) > 9 else "")


def _is_data(path: PurePosixPath) -> bool:
    known = path.suffix.lower() in (*_TABLES, ".mrg") or is_text_file(path)
    return known and not _ABOUT.fullmatch(path.stem) and path.parent.name != "unsup"


def _format_of_first(files: list[File]) -> str:
    first = min(files, key=lambda file: file.path)
    return format_of(first.name, first.read(20_000).decode("utf-8-sig", "ignore").lstrip())


def _are_prose(files: list[File]) -> bool:
    """Whether text files outnumber the tables, and the first one has no format of its own."""
    documents = [file for file in files if is_text_file(file.path)]
    tables = sum(file.path.suffix.lower() in _TABLES for file in files)
    is_most = len(documents) > tables and len(documents) >= len(files) / 2
    return is_most and _format_of_first(documents) == "prose"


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
            raise GrandmaError(
                f"{file.name!r} has the columns of {first.name!r}, so it may hold more rows, or "
                "be a copy. Give a list or a pattern of the files to read, or move it away."
            )
    return parts


def _columns_of(file: File, request: Request) -> set[str] | None:
    try:
        return set(read_file(file, replace(request, notes=[])).columns)
    except GrandmaError:
        return None  # no table, so no rows of the corpus


def _classes_of(files: list[File], name: str, request: Request) -> dict[PurePosixPath, str]:
    """The class folder of each file that is one text; none if the files are not laid out so."""
    documents = [file for file in files if is_text_file(file.path)]
    if not documents or _format_of_first(documents) in ("trees", "fasttext"):
        return {}
    paths = [file.path for file in documents]
    folders = {p: [part for part in p.parent.parts if part.lower() not in PARTS] for p in paths}
    shared = len(os.path.commonprefix([parts for parts in folders.values() if parts]))
    below = {path: parts[shared:] for path, parts in folders.items() if parts[shared:]}
    deep = min((parts for parts in below.values() if len(parts) > 1), default=None)
    if not deep and len({parts[0] for parts in below.values()}) > 1:
        return {path: parts[0] for path, parts in below.items()}
    if deep and request.labels == "required":
        raise GrandmaError(
            f"In {name!r}, the class of the texts in {'/'.join(deep)!r} could be either folder. "
            "Put each text directly into its class's folder."
        )
    return dict.fromkeys(paths, "") if request.labels != "required" and _are_prose(files) else {}


def _sources_of(files: list[File], name: str, unit: str) -> dict[PurePosixPath, str]:
    """The subfolder of each text file or, if it has none, its name."""
    choose("unit", unit, ["paragraph"])
    paths = [file.path for file in files if is_text_file(file.path)]
    if not paths:
        raise GrandmaError(f"unit is 'paragraph', but {name!r} has no .txt file. Leave `unit` out.")
    folders = {p: [part for part in p.parent.parts if part.lower() not in PARTS] for p in paths}
    shared = len(os.path.commonprefix(list(folders.values())))
    return {path: [*folders[path], path.stem][shared].casefold() for path in paths}


def _read_documents(
    name: str, files: list[File], labels: dict[PurePosixPath, str], request: Request
) -> Raw:
    """Each file as one text, or as a text for each paragraph."""
    check_size(name, sum(file.size for file in files))
    # Decoding looks at a file twice, and going back in a tar means unpacking it from its start.
    data = {file.path: file.read() for file in files}
    documents: list[PurePosixPath] = []
    places: list[int] = []

    def rows() -> Iterator[tuple[str, str]]:
        for path in sorted(labels):
            document = request.decode(File.holding(data.pop(path), path.name)).read()
            for place, text in enumerate(paragraphs_in(document) if request.unit else [document]):
                documents.append(path)
                places.append(place)
                yield text, labels[path]

    table = compact_table(rows(), ["text", "label"])
    origins = pd.Categorical([str(path.parent) for path in documents])
    return Raw(name, table.set_axis(places), origins, documents)


def _read_tables(name: str, files: list[File], request: Request) -> Raw:
    """The files' tables, one below the other."""
    if not files:
        raise GrandmaError(f"{name!r} holds no tables or text files. Give a folder that does.")
    files = sorted(files, key=lambda file: file.path)
    listed = _listed([file.name for file in files])
    read = [read_file(file, request) for file in gunzipped_together(name, files)]
    if len({frozenset(table.columns) for table in read if len(table)}) > 1:
        raise GrandmaError(f"The files in {name!r} differ in their columns: {listed}. Give one.")
    request.notes.append(f"Read as one corpus: {listed}.")
    codes = np.repeat(np.arange(len(files), dtype=np.int32), list(map(len, read)))
    origins = pd.Categorical.from_codes(codes, [str(file.path) for file in files])
    return Raw(name, pd.concat(read), origins)
