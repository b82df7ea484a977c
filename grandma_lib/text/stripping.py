"""Remove marks: from a text, in place, or from the tokens that our own models read.

`tokenize` first repairs a text. Someone else's model must get the text unrepaired, so here a
text's marks are found by their positions in it, and every other character stays as it was typed.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import regex
from ftfy.fixes import fix_c1_controls

from grandma_lib.core.errors import choose, require_text
from grandma_lib.text.languages import ENGLISH, parse_language
from grandma_lib.text.marks import KINDS, SPELLING, kind_of, unescape
from grandma_lib.text.repair import ESCAPE, undo_escapes
from grandma_lib.text.scanner import UNSPACED, Token, mark_spans
from grandma_lib.text.tokens import ARMENIAN_MARKS

ALL_MARKS = tuple(KINDS)
_ABBREVIATION_END = regex.compile(r"\p{L}[.'’]")  # as in U.S. and dogs'
_SPACES = {" ", "\xa0", "\u202f"}  # French puts a no-break space before some marks
_UNSPACED = regex.compile(UNSPACED)


class Mark(NamedTuple):
    """A mark as a reader sees it, and the characters `start:end` that stand for it."""

    text: str
    kind: str
    start: int
    end: int


def find_marks(text: str, language: str = ENGLISH) -> list[Mark]:
    """The marks of a text, in order."""
    seen, to_typed = _as_seen(text)
    marks = []
    for start, end in mark_spans(seen, language):
        mark = seen[start:end].replace(" ", "")
        marks.append(Mark(mark, kind_of(mark) or "other", to_typed(start), to_typed(end)))
    return marks


def _as_seen(text: str) -> tuple[str, Callable[[int], int]]:
    """A text with its escapes undone, and a map from its positions to those of the typed text."""
    pieces = []
    positions = [0]
    shifts = [0]
    done = 0
    escapes = sorted([*ESCAPE.finditer(text), *SPELLING.finditer(text)], key=lambda m: m.start())
    for escape in escapes:
        if escape.start() >= done:
            decoded = unescape(undo_escapes(escape[0]))
            pieces += [text[done : escape.start()], decoded]
            done = escape.end()
            shifts.append(shifts[-1] + len(escape[0]) - len(decoded))
            positions.append(done - shifts[-1])
    seen = "".join([*pieces, text[done:]])
    seen = seen if seen.isascii() else fix_c1_controls(seen)
    return seen, lambda position: position + shifts[bisect_right(positions, position) - 1]


def without(text: str, marks: Sequence[Mark]) -> str:
    """Remove these marks. A mark between spaces takes one with it, and words never run together."""
    pieces: list[str] = []
    done = 0
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        if done < mark.start:
            pieces.append(text[done : mark.start])
        done = mark.end
        if following and following.start == done:
            continue
        before = pieces[-1][-1:] if pieces else ""
        if pieces and _ABBREVIATION_END.search(pieces[-1][-2:]):
            before = pieces[-1][-2]
        after = text[done : done + 1]
        if before in _SPACES and not after.strip():
            last = pieces.pop()[:-1]
            pieces += [last] if last else []
        elif not pieces and after in _SPACES:
            done += 1
        elif mark.text not in ARMENIAN_MARKS and _would_fuse(before, after):
            pieces.append(" ")
    return "".join([*pieces, text[done:]])


def _would_fuse(*neighbours: str) -> bool:
    """Whether these characters belong to words, in a script that puts spaces between words."""
    if not all(map(str.strip, neighbours)) or any(map(kind_of, neighbours)):
        return False
    return not all(map(_UNSPACED.match, neighbours))


def strip(text: str, kind: str | Sequence[str] | None = None, language: str | None = None) -> str:
    """Remove a text's marks: "Let's eat, grandma!" becomes "Let's eat grandma".

    Args:
        text: Any text.
        kind: The kind of mark to remove, such as "comma", or a list of kinds. By default, all.
        language: The text's code, such as "de". By default, English.

    Returns:
        The text without them. Every other character stays as it was.
    """
    kind = ALL_MARKS if kind is None else kind
    names = kind if isinstance(kind, list | tuple) else [kind]
    kinds = {choose("kind of mark", name, KINDS) for name in names}
    text = require_text(text)
    language = parse_language(language)
    # Once a mark has gone, the dot of an abbreviation before it may end the sentence.
    while marks := [mark for mark in find_marks(text, language) if mark.kind in kinds]:
        text = without(text, marks)
    return text


def without_marks(tokens: Sequence[Token], kinds: Iterable[str]) -> list[Token]:
    """Drop the marks of these kinds. Without stops, paragraph breaks go too."""
    kinds = set(kinds)
    kept: list[Token] = []
    after_a_drop = False
    for token in tokens:
        if kind_of(token.text) in kinds:
            after_a_drop = True
            continue
        needs_a_space = "stop" in kinds if token.gap == "\n" else after_a_drop
        kept.append(Token(token.text) if needs_a_space else token)
        after_a_drop = False
    return kept
