"""The files of a folder, a zip or a tar. An archive is read in place, so nothing is written."""

import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import File, unpacking

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
MAX_MEMBERS = 1_000_000
_HIDDEN = re.compile(r"\.[^.]|__MACOSX|~\$")


@contextmanager
def members(path: Path) -> Iterator[list[File]]:
    """Every file but the hidden ones. A tar is read fastest in this order."""
    with unpacking(path.name):
        if path.is_dir():
            found = filter(Path.is_file, path.rglob("*"))
            yield _visible(path, (File.at(p, p.relative_to(path).as_posix()) for p in found))
        elif path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield _visible(path, _in_zip(path, archive))
        else:
            with tarfile.open(path) as tar:
                yield _visible(path, _in_tar(tar))


def _in_zip(path: Path, archive: zipfile.ZipFile) -> Iterator[File]:
    for info in archive.infolist():
        if info.flag_bits & 1:
            raise GrandmaError(f"{path.name!r} has a password. Unpack it first.")
        if not info.is_dir():
            name = PurePosixPath(info.filename.replace("\\", "/"))
            yield File(name, info.file_size, partial(archive.open, info))


def _in_tar(tar: tarfile.TarFile) -> Iterator[File]:
    for info in filter(tarfile.TarInfo.isfile, tar):
        yield File(PurePosixPath(info.name), info.size, partial(tar.extractfile, info))


def _visible(path: Path, files: Iterable[File]) -> list[File]:
    listed = list(islice(files, MAX_MEMBERS + 1))
    if len(listed) > MAX_MEMBERS:
        raise GrandmaError(f"{path.name!r} has over {MAX_MEMBERS:,} files. Use a sample.")
    return [file for file in listed if not any(map(_HIDDEN.match, file.path.parts))]
