"""Users' files: finding them, and opening them within limits, also gzipped or in an archive."""

import gzip
import io
import os
import re
import site
import sys
import sysconfig
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from glob import glob
from itertools import count, islice
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import IO, Any

from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.core.progress import tell

MAX_BYTES = 2 << 30  # of a file, unpacked, and of all that is read from a folder or an archive
MAX_WHOLE = 256 << 20  # of what must be read in one piece, such as a JSON array
MAX_MEMBERS = 1_000_000
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
EARLIER = "_earlier"  # in an output folder: the runs that others have replaced
_HIDDEN = re.compile(r"\.[^.]|__MACOSX|~\$")


@dataclass(frozen=True)
class File:
    """A file on disk, in an archive or in memory. `path` starts at its folder or archive."""

    path: PurePosixPath
    size: int
    opener: Callable[[], Any]

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> "File":
        """A file on disk."""
        return cls(PurePosixPath(name or path.name), path.stat().st_size, partial(path.open, "rb"))

    @classmethod
    def holding(cls, data: bytes, name: str) -> "File":
        """Bytes in memory."""
        return cls(PurePosixPath(name), len(data), partial(io.BytesIO, data))

    @property
    def name(self) -> str:
        """What messages call it."""
        return self.path.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its bytes, as a stream."""
        with unpacking(self.name), self.opener() as stream:
            yield stream

    def read(self, count: int = -1) -> bytes:
        """All its bytes, or the first few."""
        with self.open() as stream:
            return stream.read(count)

    def gunzipped(self) -> "File":
        """The file inside it, if it is gzipped; else itself. Either is checked for its size."""
        check_size(self.name, self.size)
        if self.read(2) != b"\x1f\x8b":
            return self

        @contextmanager
        def opener() -> Iterator[gzip.GzipFile]:
            with self.open() as packed, gzip.open(packed) as stream:
                yield stream

        with opener() as stream:
            size = stream.seek(MAX_BYTES + 1)  # stops at the end, and keeps nothing in memory
        check_size(self.name, size)
        return File(self.path, size, opener)


def bundled(name: str) -> Path:
    """The `notebooks` or `figures` folder: inside an installed package, or in the checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name


def existing_path(path: str | Path, what: str, otherwise: str = "") -> Path:
    """Return `path` with any ~ expanded, or refuse it if nothing is there."""
    with suppress(OSError, RuntimeError):  # the message below also fits an impossible name
        expanded = Path(path).expanduser()
        if str(path) and expanded.exists():
            return expanded
    raise GrandmaError(f"No {what} at {shortened(str(path), 200)}. Check the path{otherwise}.")


def typed_path(path: str) -> str:
    """Resolve a path that was typed into a notebook or a widget.

    JupyterLab and nbval work in notebooks/, while papermill works where it was started. So from
    notebooks/ the folder above is tried too. "Copy as path" on Windows adds quotes.
    """
    for candidate in (path, path.strip().strip("\"'")):
        above = os.path.join("..", candidate)
        if os.path.exists(os.path.expanduser(candidate)):
            return candidate
        if candidate and Path.cwd().name == "notebooks" and (os.path.exists(above) or glob(above)):
            return candidate if glob(candidate) else above
    return path.strip()


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    """Turn the many ways in which a file can be unreadable into one message."""
    try:
        yield
    except PermissionError:
        raise GrandmaError(f"{name!r} may not be read. Change its permissions.") from None
    except IsADirectoryError:
        raise GrandmaError(f"{name!r} is a folder. Give one file.") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError) as error:
        raise GrandmaError(
            f"{name!r} is damaged, cut short or not what its name says ({error}). Get it again."
        ) from None


def check_size(name: str, size: int) -> None:
    """Refuse a file or an archive past the limit."""
    if size > MAX_BYTES:
        raise GrandmaError(
            f"{name!r} holds more than {MAX_BYTES / 2**30:g} GB, the limit. Use a sample of it."
        )


def check_whole(name: str, size: int) -> None:
    """Refuse what would have to be read in one piece, and is too large for that."""
    if size > MAX_WHOLE:
        raise GrandmaError(
            f"{name!r} must be read in one piece, and holds more than {MAX_WHOLE / 2**20:g} MB, "
            "the limit for that. Save it as CSV or JSON Lines, or use a sample of it."
        )


def gunzipped_together(name: str, files: Iterable[File]) -> list[File]:
    """Each file's `gunzipped`, refused as soon as their sizes add up to more than the limit."""
    unpacked = []
    size = 0
    for file in files:
        unpacked.append(file.gunzipped())
        size += unpacked[-1].size
        check_size(name, size)
    return unpacked


def visible_files(folder: Path, pattern: str = "*") -> list[Path]:
    """The files anywhere under a folder, except those that are hidden, unfinished or set aside."""

    def visible(file: Path) -> bool:
        parts = file.relative_to(folder).parts
        return file.is_file() and not any(p == EARLIER or _HIDDEN.match(p) for p in parts)

    return sorted(filter(visible, folder.rglob(pattern)))


class FileInUse(GrandmaError):
    """Another program holds a file open, which on Windows stops it from being moved or replaced."""


def require_closed(folder: Path, names: Iterable[str]) -> None:
    """Check that all these files can be moved, before the first of them is."""
    for path in (folder / name for name in names if (folder / name).is_file()):
        try:
            os.replace(path, path)  # changes nothing, but needs the same access as a real move
        except PermissionError:
            raise FileInUse(
                f"{str(path)!r} cannot be replaced, probably because it is open in another "
                "program, such as Excel. Close the file and try again."
            ) from None


def set_aside(out: Path, names: Sequence[str], reason: str) -> Path:
    """Move some of an output folder's files into a new folder under it, and say so."""
    require_closed(out, names)
    numbered = (out / EARLIER / str(number) for number in count(1))
    aside = next(folder for folder in numbered if not folder.exists())
    for name in names:
        if (out / name).exists():
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            os.replace(out / name, aside / name)
    tell(f"Moved earlier results to {aside}, because {reason}.")
    return aside


def users_modules() -> list[ModuleType]:
    """The loaded modules that belong neither to Python, nor to an installed package, nor to us."""
    installed = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    installed += (str(Path(__file__).parents[1]),)
    modules = []
    for name, module in list(sys.modules.items()):
        if type(module) is ModuleType:  # a lazy module's subclass would load itself if touched
            file = vars(module).get("__file__") or ""
            if os.path.isabs(file) and not file.startswith(installed) and module.__name__ == name:
                modules.append(module)
    return modules


def holds_files(path: Path) -> bool:
    """Whether this is a folder or an archive."""
    return path.is_dir() or path.name.lower().endswith(ARCHIVES)


@contextmanager
def members(path: Path) -> Iterator[list[File]]:
    """The visible files of a folder or archive, in the order that reads a tar fastest."""
    with unpacking(path.name):
        if path.is_dir():
            paths = filter(Path.is_file, path.rglob("*"))
            yield _visible(path, (File.at(p, p.relative_to(path).as_posix()) for p in paths))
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
    first_files = list(islice(files, MAX_MEMBERS + 1))
    if len(first_files) > MAX_MEMBERS:
        raise GrandmaError(f"{path.name!r} has over {MAX_MEMBERS:,} files. Use a sample.")
    return [file for file in first_files if not any(map(_HIDDEN.match, file.path.parts))]
