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
from grandma_lib.data.formats import LoadRequest, format_of, is_text_file, read_file
from grandma_lib.data.named import CORPORA
from grandma_lib.data.parts import PARTS, part_named_by
from grandma_lib.data.tables import compact_table
from grandma_lib.text.prose import paragraphs_in

_LONG_FILE = 2000  # bytes: about a page
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx", ".gz")
_ABOUT = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
_NUMBERED = re.compile(r"[a-z]+[\W_]*(part|shard|chunk)?[\W_]*\d+(-of-\d+)?\)?")  # train_2


class RawTable(NamedTuple):
    """A table as it was read, before any of its columns or rows are chosen."""

    name: str
    table: pd.DataFrame  # its index is each row's position in its file
    origins: pd.Categorical  # each row's file or, if the rows come from documents, its folder
    files: pd.Categorical | None = None  # each row's file, unless all come from a single table

    @classmethod
    def single(cls, name: str, table: pd.DataFrame) -> "RawTable":
        """A table with a single origin."""
        return cls(name, table, pd.Categorical.from_codes(np.zeros(len(table), np.int8), [name]))


def paths_of(source: object) -> list[Path]:
    """The paths that exist. A pattern such as `*.csv` stands for all that it matches."""
    names: Any = source if isinstance(source, list | tuple) else [source]
    if not names or not all(isinstance(name, str | Path) for name in names):
        raise GrandmaError(f"corpus is {shortened(source)}; give a name, paths or a DataFrame.")
    paths: list[Path] = []
    for name in names:
        pattern = os.path.expanduser(name)
        matches = [] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
        data = [Path(match) for match in matches if _is_data(PurePosixPath(match))]
        paths += data or [existing_path(name, "corpus", f", or use one of {', '.join(CORPORA)}")]
    return list({path.resolve(): path for path in paths}.values())


def read_paths(paths: Sequence[Path], request: LoadRequest) -> RawTable:
    """Whatever is at these paths, as one table. Several files are read as their folder would be."""
    full_name = Path(os.path.commonpath([path.resolve() for path in paths])).name
    name = full_name.split(".")[0] or full_name
    is_folder = holds_files(paths[0])
    with _files_at(paths) as all_files:
        files = [file for file in all_files if not is_folder or _is_data(file.path)]
        if request.unit is not None:
            labels = _source_names(files, name, request.unit)
        elif len(files) == 1 and not is_folder:
            return RawTable.single(name, read_file(files[0], request))
        else:
            labels = _class_folders(files, name, request)

        chosen = files
        if labels:
            chosen = [file for file in files if file.path in labels]
        elif is_folder:
            chosen = _choose_tables(files)
        if unread := sorted(file.name for file in set(all_files) - set(chosen)):
            request.notes.append(f"Left out {counted(len(unread), 'file')}: {_list_names(unread)}.")
        if labels:
            return _read_documents(name, chosen, labels, request)
        raw = _read_tables(name, chosen, request)
        _refuse_copies(set(files) - set(chosen), chosen[0], raw.table, request)
        return raw


def holds_long_prose(paths: Sequence[Path]) -> bool:
    """Whether these are mostly files of prose, which average more than a page."""
    with _files_at(paths) as all_files:
        files = [file for file in all_files if _is_data(file.path)]
        sizes = [file.size for file in files if is_text_file(file.path)]
        return _are_prose(files) and sum(sizes) > _LONG_FILE * len(sizes)


def _files_at(paths: Sequence[Path]) -> AbstractContextManager[list[File]]:
    """The files of one folder or archive, or else those that are listed."""
    if folder := next(filter(holds_files, paths), None):
        if len(paths) > 1:
            raise GrandmaError(f"{folder.name!r} holds other files. Give it alone, or list files.")
        return members(folder)
    paths = [Path(os.path.abspath(path)) for path in paths]
    root = os.path.commonpath([path.parent for path in paths])
    return nullcontext([File.at(path, path.relative_to(root).as_posix()) for path in paths])


def _list_names(names: list[str]) -> str:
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


def _choose_tables(files: list[File]) -> list[File]:
    """A folder's train, dev and test files. If it has none, its tables, or else all its files."""
    stems = {file: file.name.lower().split(".")[0] for file in files}
    parts = [file for file in files if stems[file] in PARTS]
    if not parts:
        return [file for file in files if file.path.suffix.lower() in _TABLES] or files
    present = {part_named_by(file.name) for file in parts}
    for file in files:
        if stems[file] not in PARTS and file.path.suffix == parts[0].path.suffix:
            part = part_named_by(file.name)
            if part and (part not in present or _NUMBERED.fullmatch(stems[file])):
                parts.append(file)  # such as dev_set, or train_2
    return parts


def _refuse_copies(
    unread: set[File], first: File, table: pd.DataFrame, request: LoadRequest
) -> None:
    """Refuse to pass over a file that looks just like the train, dev and test files beside it."""
    for file in sorted(unread, key=lambda file: file.path):
        if file.path.suffix != first.path.suffix:
            continue
        try:
            columns = read_file(file, replace(request, notes=[])).columns
        except GrandmaError:
            continue  # it is not a table, so it holds no rows of the corpus
        if set(columns) == set(table.columns):
            raise GrandmaError(
                f"{file.name!r} has the columns of {first.name!r}, so it may hold more rows, or "
                "be a copy. Give a list or a pattern of the files to read, or move it away."
            )


def _folders_of(path: PurePosixPath) -> list[str]:
    """The folders that lead to a file, except those such as `train`, which name no class."""
    return [folder for folder in path.parent.parts if folder.lower() not in PARTS]


def _class_folders(files: list[File], name: str, request: LoadRequest) -> dict[PurePosixPath, str]:
    """If each file is one text, the class of each file. Otherwise the result is empty."""
    documents = [file for file in files if is_text_file(file.path)]
    if not documents or _format_of_first(documents) in ("trees", "fasttext"):
        return {}
    folders = {file.path: _folders_of(file.path) for file in documents}
    shared = len(os.path.commonprefix([names for names in folders.values() if names]))
    subfolders = {path: names[shared:] for path, names in folders.items() if names[shared:]}
    nested = [names for names in subfolders.values() if len(names) > 1]
    if not nested and len({names[0] for names in subfolders.values()}) > 1:
        return {path: names[0] for path, names in subfolders.items()}
    if request.labels != "required":
        return dict.fromkeys(folders, "") if _are_prose(files) else {}
    if nested:
        raise GrandmaError(
            f"In {name!r}, the class of the texts in {'/'.join(min(nested))!r} could be either "
            "folder. Put each text directly into its class's folder."
        )
    return {}


def _source_names(files: list[File], name: str, unit: str) -> dict[PurePosixPath, str]:
    """The subfolder of each text file or, if it has none, its name."""
    choose("unit", unit, ["paragraph"])
    folders = {file.path: _folders_of(file.path) for file in files if is_text_file(file.path)}
    if not folders:
        raise GrandmaError(f"unit is 'paragraph', but {name!r} has no .txt file. Leave `unit` out.")
    shared = len(os.path.commonprefix(list(folders.values())))
    return {path: [*names, path.stem][shared].casefold() for path, names in folders.items()}


def _read_documents(
    name: str, files: list[File], labels: dict[PurePosixPath, str], request: LoadRequest
) -> RawTable:
    """Each file as one text, or as a text for each paragraph."""
    check_size(name, sum(file.size for file in files))
    # Decoding looks at a file twice, and going back in a tar means unpacking it from its start.
    data = {file.path: file.read() for file in files}
    documents: list[PurePosixPath] = []
    positions: list[int] = []

    def rows() -> Iterator[tuple[str, str]]:
        for path in sorted(labels):
            document = request.decode(File.holding(data.pop(path), path.name)).read()
            texts = paragraphs_in(document) if request.unit else [document]
            for position, text in enumerate(texts):
                documents.append(path)
                positions.append(position)
                yield text, labels[path]

    table = compact_table(rows(), ["text", "label"])
    origins = pd.Categorical([str(path.parent) for path in documents])
    row_files = pd.Categorical(list(map(str, documents)))
    return RawTable(name, table.set_axis(positions), origins, row_files)


def _read_tables(name: str, files: list[File], request: LoadRequest) -> RawTable:
    """The files' tables, one below the other."""
    if not files:
        raise GrandmaError(f"{name!r} holds no tables or text files. Give a folder that does.")
    files = sorted(files, key=lambda file: file.path)
    listed = _list_names([file.name for file in files])
    tables = [read_file(file, request) for file in gunzipped_together(name, files)]
    if len({frozenset(table.columns) for table in tables if len(table)}) > 1:
        raise GrandmaError(f"The files in {name!r} differ in their columns: {listed}. Give one.")
    request.notes.append(f"Read as one corpus: {listed}.")
    codes = np.repeat(np.arange(len(files), dtype=np.int32), list(map(len, tables)))
    origins = pd.Categorical.from_codes(codes, [str(file.path) for file in files])
    return RawTable(name, pd.concat(tables), origins, origins if codes.any() else None)
