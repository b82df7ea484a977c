"""What a punctuation mark is. Stripping, counting and pruning all ask this module."""

import re
import unicodedata
from functools import lru_cache

BRACKET_SPELLINGS = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}
SPELLING = re.compile("|".join(BRACKET_SPELLINGS), re.IGNORECASE | re.ASCII)

EMOTICON = re.compile(
    r"""(?x:
    (?:>(?=:))? [:;=] ['’\-^]? (?:\)+|\(+|[\]\[/\\*|]|D+|P+|p+|[Oo]+(?!\.\w)) # :) ;-( :o >:(
  | (?<![\w)]) [:;] ['’\-]? (?:[SsXxCcbdvVL3$@](?![.,]\d)|[{}])     # not as in Rating:3
  | (?<!\S) [()] ['’\-]? [:;] (?!\S)                                # (:
  | (?<!\S) [Xx8B] - [()DP]                                         # 8-)
  | [\-^*;>] _+ [\-^*;<] | [\-^>] \. [\-^<]                         # -_- >.<
  | \\[oOm]/ | </?3+
)"""
)
# Unicode files these under punctuation, but each is read aloud as a word.
READ_AS_WORDS = "%&#@‰§％＆＃＠"
# Every character that people type for an apostrophe.
APOSTROPHES = "'’‘‛`´ʼ′＇"

KINDS = {
    "comma": ",，、",
    "stop": ".。",
    "exclamation": "!¡！‼",
    "question": "?¿？⁉‽\u037e",  # the last is Greek, and looks like a semicolon
    "colon": ":：",
    "semicolon": ";；",
    "dash": "-‐‑‒–—―",
    "ellipsis": "…",
    "quote": "\"'`‘’‚“”„«»‹›「」『』",
    "bracket": "()[]{}（）",
    "other": "",
}
ENDINGS = ("stop", "exclamation", "question")  # the kinds that can end a sentence
_PLURALS = {
    "exclamation": "exclamation marks",
    "question": "question marks",
    "dash": "dashes",
    "ellipsis": "ellipses",
    "other": "rare marks",
}
# Any other mark, of whatever script, is classified by its Unicode name or else its category.
_KIND_BY_NAME = {
    "QUOTATION": "quote",
    "APOSTROPHE": "quote",
    "SEMICOLON": "semicolon",
    "QUESTION": "question",
    "EXCLAMATION": "exclamation",
    "FULL STOP": "stop",
    "DANDA": "stop",
    "COMMA": "comma",
    "COLON": "colon",
    "ELLIPSIS": "ellipsis",
    "DOT LEADER": "ellipsis",
}
_KIND_BY_CATEGORY = {"Pd": "dash", "Ps": "bracket", "Pe": "bracket"}
_PLAIN = str.maketrans(
    dict.fromkeys("“”„«»", '"')
    | dict.fromkeys(APOSTROPHES, "'")
    | dict(zip("．，！？：；（）", ".,!?:;()", strict=True))
    | {"…": "..."}
)


def plain(token: str) -> str:
    """A token with curly, full-width and Treebank marks made plain, as the models read it."""
    return '"' if token in ("``", "''") else token.translate(_PLAIN)


def unescape(text: str) -> str:
    """Turn Treebank spellings such as -LRB- back into brackets."""
    return SPELLING.sub(lambda match: BRACKET_SPELLINGS[match[0].upper()], text)


def is_mark_character(character: str) -> bool:
    """Whether a mark can be made of this character."""
    punctuation = character == "`" or unicodedata.category(character).startswith("P")
    return punctuation and character not in READ_AS_WORDS


@lru_cache(maxsize=1 << 17)
def is_mark(token: str) -> bool:
    """Whether a token is made only of punctuation.

    Args:
        token: One token, such as "," or "grandma".

    Returns:
        True for a mark. Emoticons and % & # @ $ are not marks.
    """
    token = unescape(token)
    return bool(token) and all(map(is_mark_character, token)) and not EMOTICON.fullmatch(token)


@lru_cache(maxsize=1 << 17)
def kind_of(token: str) -> str | None:
    """Tell what kind of mark a token is.

    Args:
        token: One token, such as "," or "grandma".

    Returns:
        A kind such as "comma" or "stop", or None for a word.
    """
    if not is_mark(token):
        return None
    token = plain(unescape(token))
    if token.startswith(".."):
        return "ellipsis"
    for kind, members in KINDS.items():
        if token[0] in members:
            return kind
    name = unicodedata.name(token[0], "")
    for part, kind in _KIND_BY_NAME.items():
        if part in name:
            return kind
    return _KIND_BY_CATEGORY.get(unicodedata.category(token[0]), "other")


def in_plural(kind: str) -> str:
    """A kind of mark in words, as "question marks"."""
    return _PLURALS.get(kind, f"{kind}s")
