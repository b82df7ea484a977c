"""Cut a text into words, marks and sentences, once. Conditions only ever filter the result."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import regex

from grandma_lib.core.errors import require_text
from grandma_lib.core.marks import EMOTICON, READ_AS_WORDS, is_mark, kind_of, unescape

Sentences = list[list[str]]
ENDINGS = ("stop", "exclamation", "question")

_INVISIBLE = regex.compile(r"(?<![\p{So}\p{Sk}\ufe0f])[\u200d\ufe0f]+|[\p{Cf}--\u200d]", regex.V1)
_UNPRINTABLE = regex.compile(r"[[\p{Cc}\p{Cs}\ufffe\uffff]--\n]", regex.V1)
_PARAGRAPH = regex.compile(r"\n\s*\n")
_LETTER = rf"[[^\s\p{{P}}\p{{So}}`]||[{regex.escape(READ_AS_WORDS)}°\ufffd]]"
_TITLES = "mrs|mr|ms|dr|st|jr|vs"
# spaCy's rules split `well-made` and leave `great!Loved` whole, so this pattern first separates
# marks from words, and spaCy then splits only words: `Let's`, `don't`, `$5`.
_SCANNER = rf"""
(?P<whole>
    (?i:https?://|www\.) [^\s<>"“”]* [\w/]                              # a web address
  | (?<![\w.+-]) \w[\w.+-]{{0,63}} @ [\w-]+ (?:\.[\w-]+)+               # an e-mail address
  | (?:{EMOTICON.pattern}) (?![\w/])
  | (?:[A-Za-z]\.){{2,}} (?!\w) | [A-HJ-Z]\. (?=\ [A-Z])                # U.S.; an initial
  | (?:ABBREVIATIONS|(?i:{_TITLES}|etc)) \. (?!\.)
  | (?<!\S) (?:(?:[a-z]\ \.\ )+[a-z]|[b-hj-z]|{_TITLES}) \ \. (?=\ \w)  # pre-split: mr . li
  | (?i:['’](?:s|re|ve|ll|d|m|em|til|tis|n['’]|\d0s)) (?![\w'’])        # pre-split: it 's
  | [\p{{So}}--[°\ufffd]]                                               # an emoji
    (?:[\ufe0f\p{{Emoji_Modifier}}\p{{Regional_Indicator}}]|\u200d\p{{So}}?)*
) | (?P<word>
    (?:(?<!\S)[-.](?=\d))? {_LETTER}+
    (?:(?:[-‐‑'’]|[*_]+|(?<=\d)[.,:/](?=\d)|\.(?=(?:com|org|net|edu|gov)\b)) {_LETTER}+)*
) | (?P<mark> \.(?:\ ?\.)+ | -+ | \*+ | _+ | `` | '' | \S )
"""


class Token(NamedTuple):
    """A word or a mark, and what stood before it: "", a space, or a paragraph break."""

    text: str
    gap: str = " "


@cache
def _rules() -> tuple[Any, Any]:
    """The scanner, and a spaCy tokenizer made from English rules alone, with no model."""
    from spacy.lang.en import English
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    exceptions = English.Defaults.tokenizer_exceptions
    ordinary = "Ill Mass Miss Ore Wash May Id".split()  # as likely to end a sentence
    short = [w[:-1] for w in exceptions if regex.fullmatch(r"[A-Z][a-z]+\.(?:D\.)?", w)]
    abbreviations = "|".join(regex.escape(w) for w in sorted(short)[::-1] if w not in ordinary)
    scanner = regex.compile(_SCANNER.replace("ABBREVIATIONS", abbreviations), regex.X | regex.V1)
    splitter = Tokenizer(
        Vocab(),
        rules={w: parts for w, parts in exceptions.items() if regex.fullmatch(r"\w[\w'’]*\w", w)},
        prefix_search=regex.compile(r"^\p{Sc}(?=\d)").search,
        suffix_search=regex.compile(r"(?i)(?<=\w)(?:['’](?:s|re|ve|ll|d|m)|n['’]t|%)$").search,
    )
    return scanner, splitter


@lru_cache(maxsize=1 << 17)
def _split(word: str) -> tuple[str, ...]:
    parts = tuple(token.text for token in _rules()[1](word))
    return (word,) if any(map(is_mark, parts)) else parts


def tokenize(text: str, max_words: int | None = None) -> list[Token]:
    """The words and marks of a text, or its first `max_words` words with their marks.

    White space and invisible characters are never tokens.
    """
    text = _UNPRINTABLE.sub(" ", unescape(_INVISIBLE.sub("", require_text(text))))
    tokens: list[Token] = []
    end, words, quoted = 0, 0, False
    for found in _rules()[0].finditer(text):
        between, piece, end = text[end : found.start()], found[0].replace(" ", ""), found.end()
        gap = "\n" if _PARAGRAPH.search(between) else " " if between else ""
        if piece in ("'", "‘", "’"):
            elided = tokens and not gap and tokens[-1].text.lower().endswith(("s", "in"))
            if elided and not quoted and piece != "‘":  # the dogs' bowls; goin'
                tokens[-1] = Token(tokens[-1].text + piece, tokens[-1].gap)
                continue
            quoted = not quoted and text[end : end + 1].isalnum()
        parts = _split(piece) if found.lastgroup == "word" else (piece,)
        for i, part in enumerate(parts):
            words += not is_mark(part)
            if max_words is not None and words > max_words:
                return tokens
            tokens.append(Token(part, "" if i else gap))
    return tokens


def join(tokens: Iterable[Token]) -> str:
    """Tokens as text again."""
    return "".join(token.gap.replace("\n", "\n\n") + token.text for token in tokens).strip()


def without_marks(tokens: Sequence[Token], kinds: Iterable[str]) -> list[Token]:
    """Drop the marks of these kinds. Without stops, paragraph breaks go too."""
    kinds, kept, spaced = set(kinds), [], False
    for token in tokens:
        if kind_of(token.text) in kinds:
            spaced = True
            continue
        flatten = "stop" in kinds if token.gap == "\n" else spaced
        kept.append(Token(token.text) if flatten else token)
        spaced = False
    return kept


def sentences(tokens: Sequence[Token]) -> Sentences:
    """Break at paragraphs, and after . ! ? and the closing marks that follow them."""
    starts, ending, closed = [0], None, False
    quotes = brackets = 0
    last_bracket = max((i for i, token in enumerate(tokens) if token.text == ")"), default=-1)
    for i, (text, gap) in enumerate(tokens):
        kind = kind_of(text)
        closes = text in (")", "]", "”", "’", "''", "»") or (text == "'" and not gap)
        closes |= text == '"' and quotes % 2 == 1
        trailing = closes or kind in ENDINGS or regex.match(r"\p{So}", text)
        if i and gap == "\n":
            starts.append(i)
            ending, quotes, brackets = None, 0, 0
        elif ending and not trailing and not EMOTICON.fullmatch(text):
            runs_on = ending == "ellipsis" or (closed and ending != "stop")  # "Why?" she asked
            continues = kind in ("comma", "semicolon", "colon") or (brackets and i <= last_bracket)
            if not continues and not (runs_on and (text[0].islower() or kind == "dash")):
                starts.append(i)
            ending = None
        if kind in (*ENDINGS, "ellipsis"):
            ending, closed = kind, False
        closed |= closes
        inches = i and not gap and not closes and tokens[i - 1].text.isdigit()
        quotes += text == '"' and not inches
        brackets = max(0, brackets + (text == "(") - (text == ")"))
    found: Sentences = []
    for start, end in pairwise([*starts, len(tokens)]):
        sentence = [token.text for token in tokens[start:end]]
        if found and (all(map(is_mark, sentence)) or all(map(is_mark, found[-1]))):
            found[-1] += sentence  # marks alone are no sentence
        elif sentence:
            found.append(sentence)
    return found
