"""Find the words and the marks in a text.

The published study and older saved models use the first version of the `rules`. That version lacks
the three `_SECOND` patterns, keeps a Chinese clause in one piece, and splits `wed` and `id`.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from grandma_lib.core.settings import TOKEN_RULES
from grandma_lib.text import languages
from grandma_lib.text.abbreviations import owns_dot
from grandma_lib.text.clitics import split_word
from grandma_lib.text.languages import ENGLISH
from grandma_lib.text.marks import (
    APOSTROPHES,
    EMOTICON,
    READ_AS_WORDS,
    is_mark,
    is_mark_character,
    plain,
)

_LETTER = rf"[[^\s\p{{P}}\p{{So}}`<]||[{regex.escape(READ_AS_WORDS)}°\ufffd]]"
_APOSTROPHE = f"[{APOSTROPHES}]"
# Endings such as .it and .so are left out: in "good.it was" they are words.
_DOMAINS = "com|org|net|edu|gov|info|biz|io|ai|tv|fm|ly|uk|ca|au|nz|de|fr|nl|eu|ru|jp|cn|co"
_DOMAINS += "|es|se|ch|pl|br|za|ie|dk|fi|app|dev|COM|Com|ORG|[a-z]{2}(?=/\\w)"
_FILE_TYPES = "pdf|docx?|xlsx?|csv|txt|html?|php|jpe?g|png|gif|mp[34]|avi|exe|py|js"
_SECOND_WHOLE = rf"""
  | (?<![\w:]) :(?:[a-z][a-z\d_+-]{{1,40}}|[+-]1|100): (?!\w)                # :thumbsup:
  | (?<![^\s\p{{Ps}}"“'/]) \.(?:NET|Net|net|com|org|{_FILE_TYPES}) (?![\w'’]) # .NET
"""
_SECOND_JOINERS = r"""
  | (?<=\p{Hebrew}\p{M}*)["״׳־](?=\p{Hebrew})                   # ד״ר
  | (?<=[lL])·(?=[lL])                                          # pel·lícula
  | (?<=[\p{Lu}\d]):(?=(?:s|n|a|e|t|en|et|er|ar|na|ssa|ssä|lle|sta|stä)\b)  # USA:s
  | (?<=\p{Tibetan})[་༌]                                        # བོད་ཡིག
"""
_SECOND_ENDINGS = r"(?: (?<=\p{Hebrew})׳ | (?<=\p{Tibetan})[་༌] )?"  # ג׳
# Scripts with no spaces between their words are cut into characters, and Tibetan into syllables.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_SYLLABLE = regex.compile(rf"(?={UNSPACED})\X|(?:(?!{UNSPACED})[^་༌])+[་༌]?|[་༌]")
# spaCy's tokenizer splits `well-made` and leaves `great!Loved` whole. So this pattern separates
# marks from words first, and only then are words such as `Let's` and `$5` split further.
_PIECE = rf"""
(?P<tag> </?[A-Za-z][\w:-]{{0,30}} (?:\s[^<>=]{{0,30}}=[^<>]{{0,300}}|\ )? /?>     # <b>
) | (?P<whole>
    (?i:https?://|www\.) [^\s<>"“”]* [\w/]                              # a web address
  | (?<![\w.+-]) \w[\w.+-]{{0,63}} @ [\w-]+ (?:\.[\w-]+)+               # an e-mail address
  | (?:\w[\w-]{{0,62}}\.){{1,5}} (?:{_DOMAINS}|{_FILE_TYPES})           # example.co.uk/news
    (?:(?<=\.co|\.com|\.org|\.net|\.gov|\.edu)\.[a-z]{{2}}(?!\w))?
    (?![\w'’-]) (?:/[^\s<>"“”]*[\w/])?
  @WHOLE@
  | {EMOTICON.pattern} (?![\w/])
  | (?:(?:[A-Za-z]\.){{1,9}}[A-Za-z] (?<!I\.I) | Ph\.D) (?!\w)          # U.S, less its last dot
  | (?<!\S) (?:(?:[a-z]\ \.\ ){{1,9}}[a-z]|[b-hj-z]|mrs|mr|ms|dr|st|jr|vs)
    \ \. (?=\ \w)                                                       # pre-split: mr . li
  | {_APOSTROPHE} (?i:s|re|ve|ll|d|m|em|til|tis|n['’]|\d0s) (?![\w'’])  # pre-split: it 's
  | [\p{{So}}--[°\ufffd]]                                               # an emoji
    (?:[\ufe0f\p{{Emoji_Modifier}}\p{{Regional_Indicator}}]|\u200d\p{{So}}?)*
) | (?P<word>
    (?: (?<![^\s\p{{Ps}}\p{{Pi}}"'<:/*])                                 # a sign or a point: (-5)
        (?:-\p{{Sc}}?\.?|\.|(?<!\d\s)–)(?=\d) )?
    {_LETTER}+
    (?: (?: [-‐‑] | {_APOSTROPHE} | [*_]+                               # well-made, don't, f**k
          | (?<=n)["”](?=t\b)
          | (?<=\d)[.,:/](?=\d)                                         # 3.5, 1,000
          | (?<=[\p{{Sc}}\p{{Sm}}])-?\.(?=\d)                           # $.99
          @JOINERS@
        ) {_LETTER}+ )* @ENDINGS@
) | (?P<mark> \.(?:\ ?\.)+ | ．．+ | -+ | \*+ | _+ | `` | '' | \S )
"""
_PLAIN_WORDS = re.compile(r"(?:\s*+([A-Za-z]++(?:['’-][a-z]++)*+)(?=\s(?!\.)))++")
_QUOTED = re.compile(r"[$£€(\[.…]*[^\W_]")  # what an opening quote stands before
_CONTEXT = 40  # how many characters after a dot help to decide whether it ends a sentence
_LONGEST_SPLIT = 60  # the time to split a word grows with the square of its length


class Token(NamedTuple):
    """A word or a mark, and what stood before it: "", a space, or a paragraph break."""

    text: str
    gap: str = " "


def scan(text: str, rules: int = TOKEN_RULES, language: str = ENGLISH) -> Iterator[Token]:
    """Every word and mark of a text, in order."""
    tokens: list[Token] = []  # those of the last piece, which an elision may still extend
    previous_end = 0
    for start, end, kind in _pieces(text, rules, language):
        piece = text[start:end]
        if kind == "elision":
            tokens[-1] = Token(tokens[-1].text + piece, tokens[-1].gap)
        else:
            yield from tokens
            if kind == "word":
                first, *rest = _split(piece, rules, language)
            else:
                first, *rest = piece.split() if kind == "tag" else [piece.replace(" ", "")]
            tokens = [Token(first, _gap(text[previous_end:start]))]
            tokens += [Token(part, " " if kind == "tag" else "") for part in rest]
        previous_end = end
    yield from tokens


def mark_spans(text: str, language: str) -> list[tuple[int, int]]:
    """The start and end of each mark. Much faster than `scan`, as it passes over plain words."""
    pieces = _pieces(text, TOKEN_RULES, language, skip_words=True)
    return [(a, b) for a, b, kind in pieces if kind == "mark" and is_mark_character(text[a])]


@cache
def _pattern(rules: int) -> regex.Pattern[str]:
    added = {"WHOLE": _SECOND_WHOLE, "JOINERS": _SECOND_JOINERS, "ENDINGS": _SECOND_ENDINGS}
    pattern = re.sub("@([A-Z]+)@", lambda slot: added[slot[1]] if rules > 1 else "", _PIECE)
    return regex.compile(pattern, regex.VERBOSE | regex.V1)


def _pieces(
    text: str, rules: int, language: str, skip_words: bool = False
) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each piece: a group of `_PIECE`, or an "elision"."""
    end = 0
    previous = ""
    quoted = False
    while True:
        if skip_words and (skipped := _PLAIN_WORDS.match(text, end)):
            end = skipped.end()
            previous = skipped[1]
        match = _pattern(rules).search(text, end)
        if not match:
            return
        start, end = match.span()
        kind = str(match.lastgroup)
        if kind != "mark" and text.startswith(".", end):
            if _owns_dot(previous, match[0], text[end + 1 : end + _CONTEXT], language):
                end += 1
                kind = "whole"
        elif match[0] in ("'", "‘", "’"):
            if not quoted and _is_elided(previous, text[max(0, start - 2) : start], language):
                kind = "elision"  # the dogs' bowls; goin'
            else:
                quoted = not quoted and bool(_QUOTED.match(text, end))
        previous = match[0]
        yield start, end, kind


def _owns_dot(before: str, word: str, after: str, language: str) -> bool:
    if language == ENGLISH:
        return owns_dot(before, word, after)
    return languages.owns_dot(word, after, language)


def _is_elided(word: str, ending: str, language: str) -> bool:
    """Whether an apostrophe belongs to the word that it follows. `ending` stands just before it."""
    if language == ENGLISH:
        return ending.lower().endswith(("s", "in"))
    return ending[-1:].isalpha() and languages.is_listed(f"{word}'", language)


def _gap(white_space: str) -> str:
    if white_space.count("\n") > 1:
        return "\n"
    return " " if white_space else ""


@lru_cache(maxsize=1 << 17)
def _split(word: str, rules: int, language: str) -> tuple[str, ...]:
    """A word as its language's treebanks split it, with its characters as they were typed."""
    if rules > 1 and not word.isascii() and len(syllables := _SYLLABLE.findall(word)) > 1:
        return (word,) if any(map(is_mark, syllables)) else tuple(syllables)
    if len(word) > _LONGEST_SPLIT:
        return (word,)
    spelling = plain(word).replace('"', "'")
    if language == ENGLISH:
        lengths = [len(part) for part in split_word(spelling, rules)]
    else:
        lengths = languages.lengths_of_words(spelling, language)
    edges = [0, *accumulate(lengths)]
    parts = tuple(word[start:end] for start, end in pairwise(edges))
    return (word,) if any(map(is_mark, parts)) else parts
