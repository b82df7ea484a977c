"""Languages other than English: spaCy's rules for their words, and how to recognise them."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

import regex

from grandma_lib.core.errors import GrandmaError, shortened

ENGLISH = "en"
# These write "the 4th" as "4."
_ORDINALS_HAVE_A_DOT = frozenset("cs da de et fi hr hu is lv nb nn pl sk sl sr tr".split())
_NEXT_WORD = regex.compile(r"[^\S\n]*\n?[^\S\n]*([\p{L}\p{M}]+|[\d,;(])")
# The commonest words of English that are rare in its neighbours, and those neighbours.
_ENGLISH_WORDS = frozenset(
    "the and of to is it that this was for with but not you are be have i my very as its".split()
)
_NEIGHBOURS = "de es fr it pt nl pl tr id sv da fi cs ro hu hr".split()
_ENOUGH_LETTERS = 200
_SAMPLE = 300  # texts


def parse_language(language: object) -> str:
    """A language's code, if spaCy can cut that language into words. None is English."""
    code = ENGLISH if language is None else re.split("[-_]", str(language).strip().lower())[0]
    if code != ENGLISH:
        _spacy(code)
    return code


@cache
def _spacy(language: str) -> Any:
    import spacy

    try:
        if not re.fullmatch("[a-z]{2,3}", language):
            raise ImportError
        import_module(f"spacy.lang.{language}")
    except ImportError:
        raise GrandmaError(
            f"language is {shortened(language)}; give a code that spaCy knows, such as 'de', 'es' "
            "or 'zh', or 'xx' for any other language."
        ) from None
    try:
        return spacy.blank(language)
    except ImportError as error:
        raise GrandmaError(
            f"spaCy needs a further package for {language!r}: {' '.join(str(error).split())[:200]} "
            "Install it, or give language='xx', which cuts such text into characters."
        ) from None


def lengths_of_words(word: str, language: str) -> list[int]:
    """The lengths of the parts that spaCy cuts a word into, as l'homme into l' and homme."""
    if language == "zh":  # spaCy would also cut a Latin word or a number into characters
        return [len(word)]
    return [len(token) for token in _spacy(language).tokenizer(word)]


def is_listed(spelling: str, language: str) -> bool:
    """Whether spaCy lists a word with its closing dot or apostrophe, as z.B. or po'."""
    listed = _spacy(language).Defaults.tokenizer_exceptions or {}
    return len(listed.get(spelling, listed.get(spelling.lower(), ()))) == 1


def owns_dot(word: str, after: str, language: str) -> bool:
    """Whether a dot belongs to the word before it. A dot that also ends a sentence does not."""
    match = _NEXT_WORD.match(after)
    if not match:
        return False
    following = match[1]
    if following.istitle() and following.lower() in _spacy(language).Defaults.stop_words:
        return False  # such as "Dann", which opens a sentence
    if word.isdecimal():
        return len(word) <= 3 and language in _ORDINALS_HAVE_A_DOT
    is_initial = len(word) == 1 and word.isupper()
    return is_initial or is_listed(f"{word}.", language)


def is_plainly_foreign(texts: Sequence[str]) -> bool:
    """Whether texts are mostly in another script, or full of another language's stop words."""
    sample = " ".join(text[:1000] for text in texts[:: len(texts) // _SAMPLE + 1]).lower()
    letters = len(regex.findall(r"\p{L}", sample))
    if letters < _ENOUGH_LETTERS:
        return False
    if len(regex.findall(r"\p{Latin}", sample)) < letters / 2:
        return True
    words = regex.findall(r"\p{L}{2,}", sample)
    if sum(word in _ENGLISH_WORDS for word in words) >= 0.08 * len(words):
        return False
    english = _stop_words(ENGLISH)
    for language in _NEIGHBOURS:
        theirs = _stop_words(language) - english
        hits = [word for word in words if word in theirs]
        if len(hits) > 0.2 * len(words) and len(set(hits)) >= 4:
            return True
    return False


def _stop_words(language: str) -> set[str]:
    return set(import_module(f"spacy.lang.{language}.stop_words").STOP_WORDS)
