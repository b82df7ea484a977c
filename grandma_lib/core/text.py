"""A file as text. Its encoding is the user's, or else ftfy's guess."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import ftfy

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import File

_BLOCK = 200_000
_NOT_TEXT = re.compile(r"[\x01-\x08]|(?:[^\0]\0+){4}")  # beside a NUL; one alone is only padding
_REMEDY = " If accents or quotes look wrong, name the `encoding`, such as 'mac-roman'."


class TextFile:
    """A file that can be read line by line, as often as need be. Every line end is a newline."""

    def __init__(self, file: File, encoding: str | None = None) -> None:
        self.file = file
        self.name = file.name
        self.named = encoding is not None
        self.encoding = _checked(encoding) if encoding is not None else _guessed(file)

    @property
    def note(self) -> str:
        """How the file is read, for the user."""
        remedy = "" if self.named or self.encoding.startswith("utf") else _REMEDY
        return f"Read as {self.encoding.removeprefix('sloppy-')}.{remedy}"

    def lines(self) -> Iterator[str]:
        """Each line. Unless the encoding was named, a byte that breaks it becomes U+FFFD."""
        errors = "strict" if self.named else "replace"
        try:
            with self.file.open() as stream:
                for line in io.TextIOWrapper(stream, self.encoding, errors):
                    if "\0" in line and _NOT_TEXT.search(line):
                        raise GrandmaError(
                            f"{self.name!r} is not text in {self.encoding}. Save it as CSV in "
                            "UTF-8, or name its `encoding`, such as 'utf-16-le' or 'utf-32'."
                        )
                    yield line.removeprefix("\ufeff").replace("\0", "")
        except UnicodeError:
            raise GrandmaError(
                f"{self.name!r} is not valid {self.encoding}. Name another `encoding`, or none."
            ) from None

    def read(self) -> str:
        """The whole text."""
        return "".join(self.lines())

    def head(self) -> str:
        """The first lines: enough to tell the format by."""
        lines = []
        size = 0
        for line in self.lines():
            lines.append(line)
            size += len(line)
            if size > _BLOCK:
                break
        return "".join(lines)


def text_file(path: Path, encoding: str | None = None) -> TextFile:
    """The text of a file on disk, gzipped or not."""
    return TextFile(File.at(path).gunzipped(), encoding)


def _checked(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, TypeError):
        raise GrandmaError(
            f"encoding is {encoding!r}; give one such as 'utf-8', 'cp1252' or 'mac-roman'."
        ) from None
    return encoding.lower()


def _guessed(file: File) -> str:
    """ftfy is shown the first block that is not plain ASCII, as only that can tell."""
    with file.open() as stream:
        blocks = iter(lambda: stream.read(_BLOCK), b"")
        block = next((block for block in blocks if not block.isascii()), b"")
        while block[-1:] > b"\x7f" and (more := stream.read(2)):  # cut no character in half
            block += more
    try:
        return ftfy.guess_bytes(block)[1].removesuffix("-variants")
    except UnicodeDecodeError:
        raise GrandmaError(f"{file.name!r} is not valid UTF-16. Name its `encoding`.") from None
