"""Where sentences start: at a paragraph, and after . ! ? and the closing marks that follow them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import regex

from grandma_lib.text.abbreviations import OPENERS
from grandma_lib.text.marks import EMOTICON, ENDINGS, kind_of, plain
from grandma_lib.text.scanner import Token

_CLOSING = frozenset(") ] ” ’ '' » ） 」 』".split())
_OPENING = frozenset('" “ ‘ `` «'.split())
_DECORATION = regex.compile(r"\p{So}|</\w")  # an emoji or a closing tag
_SPEECH = regex.compile(
    r"""(?: (?:I|[A-Z][\w.]+) \s (?:[\w.]+\s)? )?
    (?i: sa(?:id|ys?) | (?:ask|shout|yell|scream|exclaim|whisper|mutter|answer|call|gasp|laugh|
    demand|wonder|snapp?|add|groan|roar|sigh|repeat|insist|warn|tell)(?:ed|s)? | (?:cr|repl)ie[sd]
    | told | thought | wrote ) (?:$|\s(?!["“]|that\b|I\b|s?he\b|it\b|we\b|they\b))""",
    regex.VERBOSE,
)
_AFTER_A_TITLE = frozenset("is was has had and or".split())  # Airplane! is a film


@dataclass
class _Sentence:
    """What has been seen so far of the current sentence."""

    start: int
    ending: str | None = None  # the kind of the mark that may have ended it
    ended_at: int = 0
    closed: bool = False  # whether a quote or a bracket has closed since that mark


def sentence_starts(tokens: Sequence[Token], rules: int) -> list[int]:
    """The position of the first token of each sentence."""
    starts = [0]
    sentence = _Sentence(0)
    closing = _closing_marks(tokens)
    bracketed = _inside_brackets(tokens)
    numbers = _list_numbers(tokens)
    for i, (text, gap) in enumerate(tokens):
        kind = kind_of(text)
        trailing = closing[i] or kind in ENDINGS or _is_decoration(text)
        starts_here = gap == "\n" or (i in numbers and tokens[i - 1].text != ":")
        if sentence.ending and not trailing:
            is_over = rules > 1 and _has_its_speaker(tokens, i, sentence)
            starts_here |= not bracketed[i] and (is_over or not _continues(tokens, i, sentence))
            sentence.ending = None
        if starts_here and i:
            starts.append(i)
            sentence = _Sentence(i)
        if kind in (*ENDINGS, "ellipsis") and i - 1 not in numbers and text not in "¡¿":
            sentence = _Sentence(sentence.start, kind, i)
        sentence.closed |= closing[i]
    return starts


def _has_its_speaker(tokens: Sequence[Token], position: int, sentence: _Sentence) -> bool:
    """Whether a quotation has an introduction, such as *He asked:*, and so needs no *I said*."""
    if not sentence.closed or not tokens[position].text[0].isupper():
        return False
    texts = [token.text for token in tokens[sentence.start : sentence.ended_at]]
    opening = next((i for i, text in enumerate(texts) if text in _OPENING), 0)
    return opening > 1 and bool(_SPEECH.search(" ".join(texts[: opening - 1])))


def _continues(tokens: Sequence[Token], position: int, sentence: _Sentence) -> bool:
    """Whether the token at this position continues a sentence that seemed to have ended."""
    text = tokens[position].text
    ahead = [token.text for token in tokens[position : position + 5]]
    if kind_of(text) in ("comma", "semicolon", "colon"):
        return True
    if sentence.ending == "stop":
        return False
    if kind_of(text) == "dash":  # The cake—wow!—was huge
        glued = not tokens[position].gap
        lower_follows = len(ahead) > 1 and ahead[1].islower()
        return glued or sentence.closed or sentence.ending == "ellipsis" or lower_follows
    if sentence.ending == "ellipsis":
        return text[0].islower()
    if sentence.closed and tokens[position - 1].text == ")":  # We ate (finally!) Anna's cake
        aside = tokens[sentence.start].text != "("
        return text[0].islower() or (aside and (text == "I" or text.lower() not in OPENERS))
    if sentence.closed:  # "Why?" she asked; "Too hot!" I said
        return text[0].islower() or bool(_SPEECH.match(" ".join(ahead)))
    last_word = sentence.ended_at - 1
    if last_word < 0 or not text[0].islower() or not tokens[last_word].text.istitle():
        return False
    return text in _AFTER_A_TITLE if last_word == sentence.start else text not in ("i", "the")


def _is_decoration(text: str) -> bool:
    return bool(_DECORATION.match(text) or EMOTICON.fullmatch(text))


def _closing_marks(tokens: Sequence[Token]) -> list[bool]:
    """Whether each token closes a quotation or a bracket. Straight quotes take turns."""
    closing = []
    quoted = False
    for i, (text, gap) in enumerate(tokens):
        quoted &= gap != "\n"
        if text != '"':
            closing.append(text in _CLOSING or (text == "'" and not gap))
            continue
        inches = i > 0 and not gap and not quoted and tokens[i - 1].text.isdigit()
        # A quote that touches only the mark before it closes, even if none has opened.
        hangs_left = i > 0 and not gap and i + 1 < len(tokens) and bool(tokens[i + 1].gap)
        closing.append(quoted or hangs_left)
        quoted = not (closing[-1] or inches)
    return closing


def _inside_brackets(tokens: Sequence[Token]) -> list[bool]:
    """Whether each token stands between a ( and its ), within one paragraph."""
    changes = [0] * (len(tokens) + 1)
    opened: list[int] = []
    for i, (text, gap) in enumerate(tokens):
        if gap == "\n":
            opened.clear()
        if plain(text) == "(":
            opened.append(i)
        elif plain(text) == ")" and opened:
            changes[opened.pop() + 1] += 1
            changes[i] -= 1
    return [depth > 0 for depth in accumulate(changes)]


def _list_numbers(tokens: Sequence[Token]) -> set[int]:
    """The positions of the numbers and letters that head the items of a list: 1. Food 2. Wine"""
    dotted = [i for i in range(len(tokens) - 2) if tokens[i + 1].text == "."]
    has_second = any(tokens[i].text == "2" for i in dotted)
    positions: set[int] = set()
    expected = ""
    for earlier, i in pairwise([-1, *dotted]):
        text, gap = tokens[i]
        opens_paragraph = i == 0 or gap == "\n"
        at_a_break = opens_paragraph or kind_of(tokens[i - 1].text) in ENDINGS
        if text.isdecimal() and len(text) <= 2:
            first = text == "1" and (at_a_break or (has_second and tokens[i - 1].text == ":"))
            later = text == expected and (at_a_break or earlier in positions)
            if opens_paragraph or first or later:
                positions.add(i)
                expected = str(int(text) + 1)
        elif at_a_break and regex.fullmatch(r"[a-h]|[ivx]{1,4}|[IVX]{1,4}", text):
            positions.add(i)
    return positions
