"""A file as text. Its encoding is the user's, or else chardet's guess."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import chardet

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import MAX_WHOLE, File, check_whole

_BLOCK = 200_000
_NOT_TEXT = re.compile(r"[\x01-\x08]|(?:[^\0]\0+){4}")  # a single NUL is only padding
# The encodings that spreadsheets and editors use. With more to choose from, chardet errs more.
_IN_USE = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253
    cp1254 cp1255 cp1256 cp1257 cp1258 cp874 iso8859-2 mac-roman gb18030 big5hkscs cp932
    euc_jis_2004 cp949""".split()
_REMEDY = " If accents or quotes look wrong, name the `encoding`, such as 'mac-roman'."


class TextFile:
    """A file that can be read line by line, any number of times. Every line end is a newline."""

    def __init__(self, file: File, encoding: str | None = None) -> None:
        self.file = file
        self.name = file.name
        self.is_named = encoding is not None
        self.encoding = _detect_encoding(file) if encoding is None else _parse_encoding(encoding)

    @property
    def note(self) -> str:
        """How the file is read, for the user."""
        remedy = "" if self.is_named or self.encoding.startswith("utf") else _REMEDY
        return f"Read as {self.encoding.removesuffix('-sig')}.{remedy}"

    def lines(self) -> Iterator[str]:
        """Each line. A byte that does not fit the encoding is an error."""
        try:
            with self.file.open() as stream:
                reader = io.TextIOWrapper(stream, self.encoding)
                while line := reader.readline(MAX_WHOLE + 1):
                    check_whole(self.name, len(line))
                    if "\0" in line and _NOT_TEXT.search(line):
                        raise GrandmaError(
                            f"{self.name!r} is not text in {self.encoding}. Save it as CSV in "
                            "UTF-8, or name its `encoding`, such as 'utf-16-le' or 'utf-32'."
                        )
                    yield line.removeprefix("\ufeff").replace("\0", "")
        except UnicodeError as error:
            near = ""
            if isinstance(error, UnicodeDecodeError):
                near = f", near {error.object[max(0, error.start - 25) : error.end + 5]!r}"
            raise GrandmaError(
                f"{self.name!r} is not valid {self.encoding}{near}. Fix that place, or name its "
                "`encoding`, such as 'cp1252'."
            ) from None

    def read(self) -> str:
        """The whole text."""
        check_whole(self.name, self.file.size)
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


def _parse_encoding(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, TypeError):
        raise GrandmaError(
            f"encoding is {encoding!r}; give one such as 'utf-8', 'cp1252' or 'mac-roman'."
        ) from None
    return encoding.lower()


def _detect_encoding(file: File) -> str:
    """Show chardet the first block that is not plain ASCII, since ASCII fits most encodings."""
    with file.open() as stream:
        blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(_BLOCK), b"")
        block = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    guess = chardet.detect(
        block, prefer_superset=True, max_bytes=2 * _BLOCK, include_encodings=_IN_USE
    )["encoding"]
    return guess.lower() if guess and block else "utf-8"
