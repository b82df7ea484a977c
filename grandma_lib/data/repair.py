"""Undo what exporters and wrong decoding do to a text, so that it is what its writer saw."""

import html
import unicodedata

import ftfy
import regex
from ftfy.fixes import fix_c1_controls

ESCAPE = regex.compile(
    r"""
    (?P<path> :(?<=\b[A-Z]:)\\\S+ )                                   # C:\new holds no escape
  | (?P<line> <(?i:br\s*/?|/?p)> | (?:\\r)?\\n | _x000D_\n? | \r\n? )
  | (?P<tab> \\t(?![a-z]) )
  | (?P<mark> \\["'/*] )
  | (?P<entity> &(?:amp;(?=\#?\w{2,8};))?\#?\w{2,8}; )
  | (?P<code> (?: \\u[\da-fA-F]{4} | \\U000[\da-fA-F]{5} | \\x[\da-fA-F]{2} )+ )
  | (?P<colour> \x1b\[[\d;]*m )                                     # a terminal's colour codes
    """,
    regex.VERBOSE,
)
# Windows' marks stored as control characters, or the first byte of UTF-8 read in a legacy encoding.
_MISREAD = regex.compile("[\x80-\x9fÂÃâð√]|‚Ä")


def repair(text: str) -> str:
    """A text with its escapes and its wrong decoding undone."""
    return tidy(undo_escapes(undo_misreading(text)))


def tidy(text: str) -> str:
    """One spelling for each accent and each space, and no white space at the ends."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def undo_escapes(text: str) -> str:
    r"""Turn `<br />`, `&amp;`, `\n` and `\u00e9` into text. Other markup, such as <b>, stays."""
    text = ESCAPE.sub(_meant, text)
    if text.isascii():
        return text
    # This joins the two halves of an escaped emoji, and drops a half that stands alone.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def undo_misreading(text: str) -> str:
    """Turn `cafÃ©` into `café`, and U+0096 into the dash that Windows stores there."""
    if text.isascii() or not _MISREAD.search(text):
        return text
    return fix_c1_controls(ftfy.fix_encoding(text))


def _meant(escape: regex.Match[str]) -> str:
    match escape.lastgroup:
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
