"""What a punctuation mark is. Stripping, counting and pruning all ask this module."""

import re
import unicodedata
from functools import lru_cache

BRACKET_SPELLINGS = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
}  # fmt: skip
_SPELLING = re.compile("|".join(BRACKET_SPELLINGS), re.IGNORECASE | re.ASCII)

EMOTICON = re.compile(r"[:;=]['\-]?(?:\)+|\(+|[\]\[/\\*DPp])|[\-^*]_+[\-^*]|</?3+")
# Unicode files these under punctuation, but each is read aloud as a word.
READ_AS_WORDS = "%&#@‰§％＆＃＠"

KINDS = {
    "comma": ",，、",
    "stop": ".。",
    "exclamation": "!¡！‼",
    "question": "?¿？⁉‽",
    "colon": ":：",
    "semicolon": ";；",
    "dash": "-‐‑‒–—―",
    "ellipsis": "…",
    "quote": "\"'`‘’‚“”„«»‹›",
    "bracket": "()[]{}（）",
    "other": "",
}
_PLAIN = str.maketrans(dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’`", "'") | {"…": "..."})


def plain(token: str) -> str:
    """A token with curly and Treebank quotes made straight, as the models read it."""
    return '"' if token in ("``", "''") else token.translate(_PLAIN)


def unescape(text: str) -> str:
    """Turn Treebank spellings such as -LRB- back into brackets."""
    return _SPELLING.sub(lambda found: BRACKET_SPELLINGS[found[0].upper()], text)


def is_mark_character(character: str) -> bool:
    """Whether a mark can be made of this character."""
    punctuation = character == "`" or unicodedata.category(character).startswith("P")
    return punctuation and character not in READ_AS_WORDS


@lru_cache(maxsize=1 << 17)
def is_mark(token: str) -> bool:
    """Whether a token is made only of punctuation. Emoticons and % & # @ $ are not marks."""
    token = unescape(token)
    return bool(token) and all(map(is_mark_character, token)) and not EMOTICON.fullmatch(token)


def kind_of(token: str) -> str | None:
    """The key in KINDS that a mark belongs to, or None for a word."""
    if not is_mark(token):
        return None
    token = unescape(token)
    if token.startswith(".."):
        return "ellipsis"
    return next((kind for kind, members in KINDS.items() if token[0] in members), "other")
