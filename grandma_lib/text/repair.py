"""Undo what exporters and wrong decoding do to a text, so that it is what its writer saw."""

import html
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import partial

import ftfy
import regex
from ftfy.fixes import fix_c1_controls

ESCAPE = regex.compile(
    r"""
    (?P<path> :(?<=\b[A-Z]:)\\\S+ )                                   # C:\new holds no escape
  | (?P<line> <(?i:br\s*/?|/?p)> | _x000D_\n? | \r\n?
      | \\r\\n | \\n(?![a-z]) | (?<=[.!?]\ ?|\\n)\\n )                  # a sure break
  | (?P<unsure> \\n )                                                 # yes\no, \nabla
  | (?P<tab> \\t(?![a-z]) )
  | (?P<mark> \\["'/*] )
  | (?P<entity> &(?:amp;(?=\#?\w{2,8};))?\#?\w{2,8}; )
  | (?P<code> (?: \\u[\da-fA-F]{4} | \\U000[\da-fA-F]{5} | \\x[\da-fA-F]{2} )+ )
  | (?P<colour> \x1b\[[\d;]*m )                                     # a terminal's colour codes
    """,
    regex.VERBOSE,
)
_GREEK_QUESTION_MARK = "\u037e"
# Windows' marks stored as control characters, or the first byte of UTF-8 read in a legacy encoding.
_MISREAD = regex.compile("[\x80-\x9fÂÃâð√]|‚Ä")


def repair(text: str, every_break: bool = False) -> str:
    """A text with its escapes and its wrong decoding undone."""
    return tidy(undo_escapes(undo_misreading(text), every_break))


def tidy(text: str) -> str:
    """One spelling for each accent and each space, and no white space at the ends."""
    parts = text.split(_GREEK_QUESTION_MARK)  # NFC would make it a semicolon
    composed = _GREEK_QUESTION_MARK.join(unicodedata.normalize("NFC", part) for part in parts)
    return composed.replace("\xa0", " ").strip()


def writes_breaks_as_escapes(texts: Iterable[str]) -> bool:
    r"""Whether `\n` stands for a line break here, as in Yelp's files: most cases clearly do."""
    escapes = (match for text in texts if "\\n" in text for match in ESCAPE.finditer(text))
    counts = Counter(match.lastgroup for match in escapes if match[0].endswith("\\n"))
    return counts["line"] > max(2, 2 * counts["unsure"])


def undo_escapes(text: str, every_break: bool = False) -> str:
    r"""Turn `<br />`, `&amp;`, `\n` and `\u00e9` into text. Other markup, such as <b>, stays.

    A `\n` that may start a word, as in `yes\no`, stays too, unless `every_break` is set.
    """
    text = ESCAPE.sub(partial(_decode_escape, every_break=every_break), text)
    if text.isascii():
        return text
    # This joins the two halves of an escaped emoji, and drops a half that stands alone.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def undo_misreading(text: str) -> str:
    """Turn `cafÃ©` into `café`, and U+0096 into the dash that Windows stores there."""
    if text.isascii() or not _MISREAD.search(text):
        return text
    return fix_c1_controls(ftfy.fix_encoding(text))


def _decode_escape(escape: regex.Match[str], every_break: bool) -> str:
    match escape.lastgroup:
        case "unsure" if every_break:
            return "\n"
        case "line":
            return "\n"
        case "tab":
            return " "
        case "mark":
            return escape[0][1]
        case "entity":
            return html.unescape(html.unescape(escape[0]))  # some exports escape twice
        case "code":
            return undo_misreading(escape[0].encode().decode("unicode_escape"))  # \xc3\xa9 is é
        case "colour":
            return ""
    return escape[0]
