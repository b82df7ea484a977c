"""Change a text's marks in place, and leave every other character as it was typed.

`tokenize` first repairs a text. Someone else's model must get the text unrepaired, so here marks
are found by their places in it.
"""

import random
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ftfy.fixes import fix_c1_controls

from grandma_lib.core.marks import EMOTICON, ENDINGS, KINDS, SPELLING, kind_of, unescape
from grandma_lib.data.repair import ESCAPE, undo_escapes
from grandma_lib.data.scanner import mark_places

_SPACED = ("comma", "colon", "semicolon", *ENDINGS)
_WORD = re.compile(r"(?<![\w'’&<\\/-])[^\W\d_]+(?:['’-][^\W\d_]+)*(?![\w>-])")


class Mark(NamedTuple):
    """A mark as a reader sees it, and the characters `start:end` that stand for it."""

    text: str
    kind: str
    start: int
    end: int


def find_marks(text: str) -> list[Mark]:
    """The marks of a text, in order."""
    seen, typed_place = _as_seen(text)
    marks = []
    for start, end in mark_places(seen):
        mark = seen[start:end].replace(" ", "")
        marks.append(Mark(mark, kind_of(mark) or "other", typed_place(start), typed_place(end)))
    return marks


def _as_seen(text: str) -> tuple[str, Callable[[int], int]]:
    """A text with its escapes undone, and a function from a place in that to the place as typed."""
    pieces = []
    places = [0]
    shifts = [0]
    done = 0
    escapes = sorted([*ESCAPE.finditer(text), *SPELLING.finditer(text)], key=lambda m: m.start())
    for escape in escapes:
        if escape.start() >= done:
            meant = unescape(undo_escapes(escape[0]))
            pieces += [text[done : escape.start()], meant]
            done = escape.end()
            shifts.append(shifts[-1] + len(escape[0]) - len(meant))
            places.append(done - shifts[-1])
    seen = "".join([*pieces, text[done:]])
    seen = seen if seen.isascii() else fix_c1_controls(seen)
    return seen, lambda place: place + shifts[bisect_right(places, place) - 1]


def without(text: str, marks: Sequence[Mark]) -> str:
    """A text less these marks. One that stood alone takes a space with it; words never fuse."""
    result = ""
    done = 0
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        result += text[done : mark.start]
        done = mark.end
        if following and following.start == done:
            continue
        after = text[done : done + 1]
        if result[-1:] == " " and not after.strip():
            result = result[:-1]
        elif not result and after == " ":
            done += 1
        elif result[-1:].strip() and after.strip() and _are_words(result[-1], after):
            result += " "
    return result + text[done:]


def _are_words(*characters: str) -> bool:
    return not any(map(kind_of, characters))


def changes_to(text: str) -> dict[str, str]:
    """The text under each change that an audit tries. One that would do nothing may be missing."""
    marks = find_marks(text)
    stripped = without(text, marks)
    changed = {"stripped": stripped}
    for kind in {mark.kind for mark in marks}:
        changed[f"no_{kind}"] = without(text, [mark for mark in marks if mark.kind == kind])
    ending = _ending(text, marks)
    if ending:
        changed["no_last_mark"] = without(text, ending)
    elif body := text.rstrip():
        changed["last_mark_added"] = f"{body}.{text[len(body) :]}"
    return changed | {
        "transcript": stripped.lower(),
        "curly_quotes": _curled(text, marks),
        "curly_apostrophes": re.sub(r"'(?<=\w')(?=\w)", "’", text),
        "spaced_marks": _spaced(text, marks),
        "one_word_deleted": _less_a_word(text),
    }


CHANGES = {
    "stripped": "all marks removed",
    **{f"no_{kind}": f"every {kind} mark removed" for kind in KINDS},
    "no_last_mark": "the closing . ! or ? removed",
    "last_mark_added": "a closing stop added",
    "transcript": "no marks, and lower case",
    "curly_quotes": "straight quotes made curly",
    "curly_apostrophes": "apostrophes made curly",
    "spaced_marks": "a space put before marks",
    "one_word_deleted": "for scale: one random word deleted",
}


def _ending(text: str, marks: list[Mark]) -> list[Mark]:
    """The marks that end a text's last sentence, among those that no word follows."""
    found = []
    end = len(text)
    for mark in reversed(marks):
        if any(map(str.isalnum, EMOTICON.sub("", text[mark.end : end]))):
            break
        end = mark.start
        if mark.kind in (*ENDINGS, "ellipsis"):
            found.append(mark)
    return found[::-1]


def _replaced(text: str, edits: list[tuple[int, int, str]]) -> str:
    pieces = []
    done = 0
    for start, end, new in edits:
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def _curled(text: str, marks: list[Mark]) -> str:
    edits = []
    for mark in marks:
        if curly := {'"': "“”", "'": "‘’"}.get(mark.text):
            before = text[max(0, mark.start - 1) : mark.start]
            opens = not before.isalnum() and text[mark.end : mark.end + 1].isalnum()
            edits.append((mark.start, mark.end, curly[0] if opens else curly[1]))
    return _replaced(text, edits)


def _spaced(text: str, marks: list[Mark]) -> str:
    ends = {mark.end for mark in marks}
    hanging = [m.start for m in marks if m.kind in _SPACED and m.start not in ends]
    return _replaced(text, [(i, i, " ") for i in hanging if i and not text[i - 1].isspace()])


def _less_a_word(text: str) -> str:
    """The text itself is the seed."""
    words = [word.span() for word in _WORD.finditer(text)]
    if len(words) < 2:
        return text
    start, end = random.Random(text.encode(errors="replace")).choice(words)
    if text[end : end + 1] == " ":
        end += 1
    elif text[start - 1 : start] == " ":
        start -= 1
    return text[:start] + text[end:]
