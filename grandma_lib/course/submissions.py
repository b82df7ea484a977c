"""Whose notebook is whose, in a folder or a zip as a course site gives it."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.core.files import File, check_whole, holds_files, members

_COPY = r"(?:[-_ ]*(?:\(\d+\)|Copy\d*|\d{1,2}))*$"  # what browsers and sites add to a repeated name
_NOTEBOOK = re.compile(r"(?!(.*/)?(\.|__MACOSX)).*\.ipynb")  # that is not hidden
_SITES = [
    re.compile(r"(?P<name>.+?)_(?i:late_)?(?P<id>\d{3,})_\d{3,}_"),  # Canvas
    re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_"),  # Moodle
    re.compile(r".+_(?P<name>[^_]+)_attempt_(?P<id>)\d"),  # Blackboard
]


def handed_in(source: Path, lessons: Iterable[str]) -> dict[str, list[File]]:
    """Each student's notebooks. A student is a folder, or else a part of a file's name."""
    lesson = re.compile(f"(?:{'|'.join(lessons)})(?:{_COPY})?")
    if holds_files(source):
        with members(source) as files:
            found = dict(pair for file in files for pair in _unzipped(file))
    else:
        found = dict(_unzipped(File.at(source)))
    paths = {path: path.parts for path in found}
    while _has_wrapper(list(paths.values()), lesson):
        paths = {path: parts[1:] for path, parts in paths.items()}
    if _are_sections(list(paths.values()), lesson):
        paths = {path: parts[1:] for path, parts in paths.items()}
    work = defaultdict(list)
    for path, parts in sorted(paths.items()):
        work[_student(parts, lesson)].append(found[path])
    return work


def _unzipped(file: File) -> Iterator[tuple[PurePosixPath, File]]:
    """A student's own zip counts as their folder."""
    if file.path.suffix.lower() == ".zip":
        check_whole(file.name, file.size)
        packed = io.BytesIO(file.read())
        with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(packed) as archive:
            inner = [info for info in archive.infolist() if _NOTEBOOK.fullmatch(info.filename)]
            check_whole(file.name, sum(info.file_size for info in inner))
            for info in inner:
                path = file.path.with_suffix("") / info.filename.lstrip("/")
                yield path, File.holding(archive.read(info), info.filename)
            if inner:
                return
    if file.path.suffix.lower() in (".ipynb", ".zip"):
        check_whole(file.name, file.size)
        yield file.path, File.holding(file.read(), file.name)


def _has_wrapper(paths: list[tuple[str, ...]], lesson: re.Pattern[str]) -> bool:
    """Whether one folder holds everything, and what is inside it still says whose each file is."""
    if len({parts[0] for parts in paths}) != 1 or any(len(parts) == 1 for parts in paths):
        return False
    if any(site.match(paths[0][0]) for site in _SITES):
        return False

    def is_signed(file: str) -> bool:
        named = lesson.search(file)
        return bool(named and named.start()) or any(site.match(file) for site in _SITES)

    return any(len(parts) > 2 or is_signed(parts[1]) for parts in paths)


def _are_sections(paths: list[tuple[str, ...]], lesson: re.Pattern[str]) -> bool:
    """Whether the folders are sections of a class, such as `mon` and `tue`, and not students.

    They are if one has the same homework under two names. Then every notebook needs a name.
    """
    names_by_homework = defaultdict(set)
    folders_by_name = defaultdict(set)
    for folder, *inner in paths:
        is_student = not inner or any(site.match(folder) for site in _SITES)
        name, homework = ("", "") if is_student else _signature(tuple(inner), lesson)
        folders_by_name[name].add(folder)
        if name:
            names_by_homework[folder, homework].add(name)
    for (folder, _), names in sorted(names_by_homework.items()):
        if len(names) > 1:
            if "" in folders_by_name or any(len(own) > 1 for own in folders_by_name.values()):
                raise GrandmaError(
                    f"The folder {folder!r} may be one student, or hold the work of several: "
                    f"{shortened(sorted(names))}. If it is a section of the class, mark it by "
                    "itself. If it is one student, keep one copy of each notebook in it."
                )
            return True
    return False


def _signature(parts: tuple[str, ...], lesson: re.Pattern[str]) -> tuple[str, str]:
    """What may be a student's name in a path, and what may be the name of their homework."""
    stem = PurePosixPath(parts[-1]).stem
    if any(site.match(parts[0]) for site in _SITES):
        return _student(parts, lesson), ""
    if len(parts) > 1:
        named = lesson.search(stem)
        return parts[0], re.sub(_COPY, "", named[0] if named else stem)
    if lesson.search(stem):
        return lesson.sub("", stem).strip(" _-"), ""
    name, _, homework = stem.partition("_")
    return (name, homework) if homework else ("", "")


def _student(parts: tuple[str, ...], lesson: re.Pattern[str]) -> str:
    for site in _SITES:
        if found := site.match(parts[0]):
            return f"{found['name']}_{found['id']}".removesuffix("_")
    if len(parts) > 1:
        return parts[0]
    stem = PurePosixPath(parts[0]).stem
    return lesson.sub("", stem).strip(" _-") or stem
