"""Whose notebook is whose, in a folder or a zip as a course site gives it.

If every notebook is named for its student, the folders are ignored. Otherwise each folder is one
student.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grandma_lib.core.files import File, check_whole, holds_files, members

Parts = tuple[str, ...]  # of a path
_COPY = r"[-_ ]*(?:\(\d+\)|Copy\d*)"  # what a browser or Jupyter adds to a repeated name
_NOTEBOOK = re.compile(r"(?!(.*/)?(\.|__MACOSX)).*\.ipynb")  # that is not hidden
_SITES = [
    re.compile(r"(?P<name>.+?)_(?i:late_)?(?P<id>\d{3,})_\d{3,}_"),  # Canvas
    re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_"),  # Moodle
    re.compile(r".+_(?P<name>[^_]+)_attempt_(?P<id>)\d"),  # Blackboard
]


class Upload(NamedTuple):
    """One notebook that was handed in."""

    file: File
    # Its path inside the student's folder, without the lesson's name, as "ann" is left of
    # mon/ann_01_data.ipynb. Empty if it is not the folder that says whose notebook this is.
    alias: str = ""


def handed_in(source: Path, lessons: Iterable[str]) -> dict[str, list[Upload]]:
    """Each student's notebooks."""
    lesson = re.compile(rf"(?:{'|'.join(lessons)})(?:(?:{_COPY}|[-_ ]*\d{{1,2}})*$)?")
    if holds_files(source):
        with members(source) as archived:
            files = dict(pair for file in archived for pair in _unzip(file))
    else:
        files = dict(_unzip(File.at(source)))
    paths = sorted(files)
    inner = [(*path.parent.parts, path.stem) for path in paths]
    while _has_wrapper(inner, lesson):
        inner = [parts[1:] for parts in inner]

    ignore_folders = _all_are_named(inner, lesson)
    work = defaultdict(list)
    for path, parts in zip(paths, inner, strict=True):
        if ignore_folders or len(parts) == 1 or _name_from_site(parts[0]):
            student = _name_in(parts, lesson) or _without_lesson(parts[0], lesson) or parts[0]
            work[student].append(Upload(files[path]))
        else:
            alias = _without_lesson("/".join(parts[1:]), lesson)
            work[parts[0]].append(Upload(files[path], re.sub(f"(?:{_COPY})+$", "", alias)))
    return work


def _unzip(file: File) -> Iterator[tuple[PurePosixPath, File]]:
    """A student's own zip counts as their folder."""
    if file.path.suffix.lower() not in (".ipynb", ".zip"):
        return
    check_whole(file.name, file.size)
    data = file.read()
    with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        notebooks = [info for info in archive.infolist() if _NOTEBOOK.fullmatch(info.filename)]
        check_whole(file.name, sum(info.file_size for info in notebooks))
        for info in notebooks:
            path = file.path.with_suffix("") / info.filename.lstrip("/")
            yield path, File.holding(archive.read(info), info.filename)
        if notebooks:
            return
    yield file.path, File.holding(data, file.name)


def _has_wrapper(paths: list[Parts], lesson: re.Pattern[str]) -> bool:
    """Whether one folder holds everything, and what is inside it still says whose each file is."""
    if len({parts[0] for parts in paths}) != 1 or any(len(parts) == 1 for parts in paths):
        return False
    if _name_from_site(paths[0][0]):
        return False
    return any(len(parts) > 2 or _name_in(parts, lesson) for parts in paths)


def _all_are_named(paths: list[Parts], lesson: re.Pattern[str]) -> bool:
    """Whether every notebook is named for its student. A name in two folders is no student's."""
    folders = defaultdict(set)
    for parts in paths:
        folders[_name_in(parts, lesson)].add(parts[:-1])
    return "" not in folders and all(len(own) == 1 for own in folders.values())


def _name_in(parts: Parts, lesson: re.Pattern[str]) -> str:
    """The student's name as a course site gives it, or as in `ann_01_data`. Otherwise empty."""
    if name := _name_from_site(parts[0]) or _name_from_site(parts[-1]):
        return name
    match = lesson.search(parts[-1])
    return _without_lesson(parts[-1], lesson) if match and match.start() > 0 else ""


def _name_from_site(name: str) -> str:
    for site in _SITES:
        if match := site.match(name):
            return f"{match['name']}_{match['id']}".removesuffix("_")
    return ""


def _without_lesson(name: str, lesson: re.Pattern[str]) -> str:
    return lesson.sub("", name).strip(" _-/")
