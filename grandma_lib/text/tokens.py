"""Cut a text into words, marks and sentences, once. Conditions only ever edit the result."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from grandma_lib.core.errors import require_text
from grandma_lib.core.settings import TOKEN_RULES
from grandma_lib.text.languages import ENGLISH, parse_language
from grandma_lib.text.marks import is_mark, plain, unescape
from grandma_lib.text.repair import repair
from grandma_lib.text.scanner import Token, scan
from grandma_lib.text.sentences import sentence_starts

Sentences = list[list[str]]

_INVISIBLE = regex.compile(r"(?<![\p{So}\p{Sk}\ufe0f])[\u200d\ufe0f]+|[\p{Cf}--\u200d]", regex.V1)
# In Persian and the scripts of India, a joiner or a non-joiner is part of a word's spelling.
_JOINER_IN_A_WORD = r"(?<=[[\p{L}\p{M}]--[\p{Latin}\p{Inherited}]]\p{M}*)[\u200c\u200d]"
_INVISIBLE_OUTSIDE_WORDS = regex.compile(
    rf"(?!{_JOINER_IN_A_WORD})(?:{_INVISIBLE.pattern})", regex.V1
)
# Armenian writes its question, exclamation and emphasis marks over a word's stressed vowel.
ARMENIAN_MARKS = "՛՜՞"
_MARK_IN_A_WORD = regex.compile(rf"([{ARMENIAN_MARKS}])([\p{{Armenian}}&&\p{{L}}]+)", regex.V1)
_UNPRINTABLE = regex.compile(r"[[\p{Cc}\ufffe\uffff]--\n]", regex.V1)
_CLITIC = regex.compile(r"(?i)n't|'(?:s|re|ve|ll|d|m)")
_HANGS_LEFT = frozenset(", . ! ? : ; ... ) ] } % ” ’ '' »".split())
_HANGS_RIGHT = frozenset("( [ { $ “ ‘ ` `` «".split())


def tokenize(
    text: str, max_words: int | None = None, rules: int = TOKEN_RULES, language: str = ENGLISH
) -> list[Token]:
    """The words and marks of a text, or its first `max_words` words with their marks.

    White space and invisible characters are never tokens.
    """
    text = repair(require_text(text), every_break=rules == 1)
    if rules == 1:
        text = _INVISIBLE.sub("", text)
    elif not text.isascii():
        text = _MARK_IN_A_WORD.sub(r"\2\1", _INVISIBLE_OUTSIDE_WORDS.sub("", text))
    tokens = []
    words = 0
    for token in scan(_UNPRINTABLE.sub(" ", unescape(text)), rules, language):
        if not is_mark(token.text):
            words += 1
        if max_words is not None and words > max_words:
            break
        tokens.append(token)
    return tokens


def sentences(tokens: Sequence[Token], rules: int = TOKEN_RULES) -> Sentences:
    """The tokens' texts, sentence by sentence. Marks with no word join a neighbouring sentence."""
    result: Sentences = []
    seen_a_word = False
    for start, end in pairwise([*sentence_starts(tokens, rules), len(tokens)]):
        sentence = [token.text for token in tokens[start:end]]
        has_a_word = not all(map(is_mark, sentence))
        if result and not (has_a_word and seen_a_word):
            result[-1] += sentence
        elif sentence:
            result.append(sentence)
        seen_a_word |= has_a_word
    return result


def join(tokens: Iterable[Token]) -> str:
    """Tokens as text again, spaced as they were."""
    return "".join(token.gap.replace("\n", "\n\n") + token.text for token in tokens).strip()


def as_written(tokens: Sequence[Token]) -> str:
    """Tokens as people write them. Pre-split text like "is n't it ?" loses the extra spaces."""
    was_split = all(token.gap for token in tokens[1:] if is_mark(token.text))
    closed = []
    quoted = False
    hangs_right = False
    for text, gap in tokens:
        joins = bool(_CLITIC.fullmatch(plain(text)))
        if was_split:
            joins |= hangs_right or text in _HANGS_LEFT or (text in ('"', "'") and quoted)
            if plain(text) in ('"', "'"):
                quoted = text in _HANGS_RIGHT or (text == '"' and not quoted)
            hangs_right = text in _HANGS_RIGHT or (text == '"' and quoted)
        spelling = plain(text) if text in ("`", "``", "''") else text
        closed.append(Token(spelling, "" if joins and gap == " " else gap))
    return join(closed)


def tokens_of(text: str, language: str | None = None) -> list[str]:
    """Cut a text into its words and marks.

    Args:
        text: Any text.
        language: Its code, such as "de". By default, English.

    Returns:
        Its tokens, as the parser and the models see them.
    """
    return [token.text for token in tokenize(text, language=parse_language(language))]
