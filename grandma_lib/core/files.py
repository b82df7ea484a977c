"""Users' files: finding them, unpacking them in memory within limits, and decoding them."""

import codecs
import gzip
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from grandma_lib.core.errors import GrandmaError

MAX_BYTES = 2 << 30  # of a file, and of all that an archive unpacks to
MAX_MEMBERS = 1_000_000
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
_MARKS_OF_ORDER = {
    codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16",
}  # fmt: skip
# The five bytes that Windows-1252 leaves undefined keep their Latin-1 meaning, as in browsers.
_WINDOWS = {0xDC00 + b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(128, 256)}


def bundled(name: str) -> Path:
    """The `notebooks` or `figures` folder: inside an installed package, or in the checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name


def existing(path: str | Path, what: str, otherwise: str = "") -> Path:
    """`path`, if there is something there."""
    try:
        if str(path) and (found := Path(path).expanduser()).exists():
            return found
    except (OSError, RuntimeError):
        pass  # not even a possible name: the message below fits that too
    raise GrandmaError(f"No {what} at {str(path)[:200]!r}. Check the path{otherwise}.")


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    """Turn the many ways in which a file can be unreadable into one message."""
    try:
        yield
    except PermissionError:
        raise GrandmaError(f"{name!r} may not be read. Change its permissions.") from None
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


def read_bytes(path: Path) -> bytes:
    """A file's contents, gunzipped if need be."""
    check_size(path.name, path.stat().st_size)
    with unpacking(path.name):
        return gunzip(path.name, path.read_bytes())


def gunzip(name: str, data: bytes) -> bytes:
    """`data` unpacked, if it is gzipped."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    with unpacking(name), gzip.open(io.BytesIO(data)) as packed:
        while packed.read(1 << 24):  # measured first, so that a bomb never fills the memory
            check_size(name, packed.tell())
        packed.seek(0)
        return packed.read()


def members(
    path: Path, wanted: Callable[[PurePosixPath], bool]
) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The wanted files of a folder or an archive, hidden ones aside. Nothing is written."""
    total = 0
    with unpacking(path.name):
        for count, (name, size, opener) in enumerate(_listing(path), 1):
            inner = PurePosixPath(name.replace("\\", "/"))
            hidden = any(re.match(r"\.[^.]|__MACOSX|~\$", part) for part in inner.parts)
            take = not hidden and wanted(inner)
            check_size(path.name, total := total + (size if take or path.is_file() else 0))
            if count > MAX_MEMBERS:
                raise GrandmaError(f"{path.name!r} has over {MAX_MEMBERS:,} files. Use a sample.")
            if take and (file := opener()):
                with file:
                    yield inner, file.read()


def _listing(path: Path) -> Iterator[tuple[str, int, Callable[[], Any]]]:
    if path.is_dir():
        for file in filter(Path.is_file, path.rglob("*")):
            yield file.relative_to(path).as_posix(), file.stat().st_size, partial(file.open, "rb")
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            for info in archive.infolist():
                if info.flag_bits & 1:
                    raise GrandmaError(f"{path.name!r} has a password. Unpack it first.")
                if not info.is_dir():
                    yield info.filename, info.file_size, partial(archive.open, info)
    else:
        with tarfile.open(path) as tar:
            for member in filter(tarfile.TarInfo.isfile, tar):
                yield member.name, member.size, partial(tar.extractfile, member)


def decode(data: bytes, name: str, notes: list[str]) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with every line end made a newline."""
    encoding = next((e for mark, e in _MARKS_OF_ORDER.items() if data.startswith(mark)), None)
    head = data[:2000]
    if not encoding and head.count(0) > len(head) / 3:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError:
        if encoding:
            raise GrandmaError(f"{name!r} is not valid {encoding}. Save it as UTF-8.") from None
        text = _repair(data.decode("utf-8-sig", "surrogateescape"), notes)
    if "\0" in text:
        if re.search("[\x01-\x08]", text):
            raise GrandmaError(f"{name!r} is not text. Save it as CSV in UTF-8.")
        notes.append("NUL characters were left out.")
        text = text.replace("\0", "")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _repair(text: str, notes: list[str]) -> str:
    """Read the bytes that are not UTF-8 in the legacy encoding that makes sense of them."""
    mac = {0xDC00 + b: bytes([b]).decode("mac_roman") for b in range(128, 256)}
    strays = re.findall("[a-z]?[\udc80-\udcff]", text[:1_000_000])

    def oddities(table: dict[int, str]) -> int:
        """Rare symbols, and capitals straight after a small letter."""
        usual = "[a-z]?[ß-öø-ÿœ‘’“”«»–—…£€°™•®©½´\xa0]|[À-Ö]"
        return sum(not re.fullmatch(usual, stray.translate(table)) for stray in strays)

    # Windows' quotes and dashes are all plausible letters on a Mac, so the Mac must win clearly.
    on_a_mac = oddities(_WINDOWS) > max(len(strays) / 3, 2 * oddities(mac))
    name, table = ("Mac Roman", mac) if on_a_mac else ("Windows-1252", _WINDOWS)
    note = f"Bytes that are not valid UTF-8 were read as {name}."
    notes += [] if note in notes else [note]
    return text.translate(table)
