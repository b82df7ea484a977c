"""The changes that an audit makes to a text. Every other character stays as it was typed."""

import random
import re
from collections.abc import Callable, Mapping

import pandas as pd
import regex

from grandma_lib.core.errors import GrandmaError, require_text, shortened
from grandma_lib.text.languages import ENGLISH
from grandma_lib.text.marks import EMOTICON, ENDINGS, KINDS, in_plural
from grandma_lib.text.scanner import UNSPACED
from grandma_lib.text.stripping import Mark, find_marks, strip, without

_SPACED = ("comma", "colon", "semicolon", *ENDINGS)
_LETTERS = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]+"
_WORD = regex.compile(
    rf"{UNSPACED}|(?<![\w'’&<\\/-]){_LETTERS}(?:['’-]{_LETTERS})*(?![\w>-])", regex.V1
)
CONTROL = "one_word_deleted"
UNCHANGED = "unchanged"
Changes = Mapping[str, Callable[[str], str]]
CHANGES = {
    "stripped": "all marks removed",
    **{f"no_{kind}": f"{in_plural(kind)} removed" for kind in KINDS},
    "no_last_mark": "closing mark removed",
    "last_mark_added": "closing stop added",
    "mark_swapped": "last stop made ! or ?",
    "mark_doubled": "last mark doubled",
    "transcript": "no marks or capitals",
    "curly_quotes": "quotes made curly",
    "curly_apostrophes": "apostrophes made curly",
    "spaced_marks": "space before marks",
    CONTROL: "control: a word deleted",
    UNCHANGED: "control: no change",
}


def describe(change: str) -> str:
    """A change in words. A user's own change goes by its name."""
    return CHANGES.get(change, change)


def make_trials(texts: list[str], own: Changes, language: str) -> pd.DataFrame:
    """A row for each text and each change that touches it. `row` is the text's place."""
    if not isinstance(own, Mapping) or not all(map(callable, own.values())):
        raise GrandmaError(
            f"changes is {shortened(own)}; give a dict from names to functions of a text."
        )
    for name in own:
        if not isinstance(name, str) or name in CHANGES:
            raise GrandmaError(
                f"A change of your own cannot be called {name!r}. Choose another name."
            )
    changes = {
        text: changes_to(text, language) | {name: _apply_own(name, own[name], text) for name in own}
        for text in dict.fromkeys(texts)
    }
    rows = [
        (change, row, text, changed)
        for row, text in enumerate(texts)
        for change, changed in changes[text].items()
        if changed != text
    ]
    table = pd.DataFrame(rows, columns=["change", "row", "text", "changed_text"], dtype=object)
    return table.astype({"row": int})


def _apply_own(name: str, change: Callable[[str], str], text: str) -> str:
    try:
        return require_text(change(text))
    except Exception as error:  # the user's own code may raise anything
        raise GrandmaError(
            f"The change {name!r} failed on {shortened(text)} ({type(error).__name__}: {error}). "
            "It must turn one text into another."
        ) from error


def changes_to(text: str, language: str = ENGLISH) -> dict[str, str]:
    """The text under each change that an audit tries. One that would do nothing may be missing."""
    marks = find_marks(text, language)
    stripped = strip(text, language=language)
    changed = {"stripped": stripped}
    for kind in dict.fromkeys(mark.kind for mark in marks):
        changed[f"no_{kind}"] = strip(text, kind, language)
    ending = _closing_marks(text, marks)
    if ending:
        changed["no_last_mark"] = without(text, ending)
    elif body := text.rstrip():
        changed["last_mark_added"] = f"{body}.{text[len(body) :]}"
    stops = [mark for mark in marks if mark.text == "."]
    if stops:
        new_mark = _generator(text).choice("!?")
        changed["mark_swapped"] = text[: stops[-1].start] + new_mark + text[stops[-1].end :]
    repeatable = [mark for mark in ending[-1:] or marks if mark.kind in _SPACED]
    if repeatable:
        last = repeatable[-1]
        changed["mark_doubled"] = text[: last.end] + text[last.start :]
    return changed | {
        "transcript": stripped.lower(),
        "curly_quotes": _curl_quotes(text, marks),
        "curly_apostrophes": re.sub(r"'(?<=\w')(?=\w)", "’", text),
        "spaced_marks": _space_marks(text, marks),
        CONTROL: _delete_a_word(text),
    }


def _closing_marks(text: str, marks: list[Mark]) -> list[Mark]:
    """The marks that end a text's last sentence, among those that no word follows."""
    closing = []
    end = len(text)
    for mark in reversed(marks):
        if any(map(str.isalnum, EMOTICON.sub("", text[mark.end : end]))):
            break
        end = mark.start
        if mark.kind in (*ENDINGS, "ellipsis"):
            closing.append(mark)
    return closing[::-1]


def _curl_quotes(text: str, marks: list[Mark]) -> str:
    characters = list(text)
    for mark in reversed(marks):  # an escape such as &quot; shrinks, which moves what follows it
        if curly := {'"': "“”", "'": "‘’"}.get(mark.text):
            before = text[max(0, mark.start - 1) : mark.start]
            opens = not before.isalnum() and text[mark.end : mark.end + 1].isalnum()
            characters[mark.start : mark.end] = curly[0] if opens else curly[1]
    return "".join(characters)


def _space_marks(text: str, marks: list[Mark]) -> str:
    characters = list(text)
    ends = {mark.end for mark in marks}
    for mark in marks:
        follows_a_word = text[mark.start - 1 : mark.start].strip() and mark.start not in ends
        if mark.kind in _SPACED and follows_a_word:
            characters[mark.start - 1] += " "
    return "".join(characters)


def _generator(text: str) -> random.Random:
    """The text itself is the seed, so it is changed in the same way in every audit."""
    return random.Random(text.encode(errors="replace"))


def _delete_a_word(text: str) -> str:
    words = [word.span() for word in _WORD.finditer(text)]
    if len(words) < 2:
        return text
    start, end = _generator(text).choice(words)
    if text[end : end + 1] == " ":
        end += 1
    elif text[start - 1 : start] == " ":
        start -= 1
    return text[:start] + text[end:]
