"""`grandma parse`."""

import sys
from collections.abc import Iterator

from grandma_lib.core.files import decode, existing, read_bytes
from grandma_lib.core.marks import is_mark, unescape
from grandma_lib.core.progress import progress, tell
from grandma_lib.data.tokens import Sentences
from grandma_lib.parsing.parser import get_parser, sentences_of

_LINES_AT_ONCE = 1000


def parse(file: str, strip: bool, tokens: bool, parser: str) -> None:
    """Print a tree for each line, blank lines included, so that line numbers agree."""
    chosen, done = get_parser(parser), 0

    def split(line: str) -> Sentences:
        if not tokens:
            return sentences_of(line, strip)
        return [[unescape(token) for token in line.split() if not (strip and is_mark(token))]]

    with progress(None, "lines") as bar:
        for lines in _batches(file):
            texts = list(map(split, lines))
            for text, tree in zip(texts, chosen.trees(texts, known=tokens), strict=True):
                done += 1
                if note := chosen.note_on(text, known=tokens):
                    tell(f"Line {done}: {note}")
                print(tree, flush=True)
            bar.update(0 if sys.stdout.isatty() else len(lines))


def _batches(file: str) -> Iterator[list[str]]:
    if file == "-" and sys.stdin.isatty():  # someone is typing: answer each line
        yield from ([line] for line in sys.stdin)
        return
    notes: list[str] = []
    data = sys.stdin.buffer.read() if file == "-" else read_bytes(existing(file, "file"))
    text = decode(data, "the input" if file == "-" else file, notes)
    for note in notes:
        tell(note)
    lines = text.removesuffix("\n").split("\n") if text else []
    yield from (lines[i : i + _LINES_AT_ONCE] for i in range(0, len(lines), _LINES_AT_ONCE))
