"""Split an English word as the Penn Treebank does: `don't` becomes `do` and `n't`.

The results are those of spaCy's English rules, and a test checks that. We do not call spaCy,
because importing it loads torch, which takes seconds.
"""

from functools import cache

import regex

_CURRENCY = regex.compile(r"\p{Sc}(?=[-.]?\d)")
_CLITIC = regex.compile(r"(?i)(?<=\w)(?:'(?:s|re|ve|ll|d|m)|n't|%)$")
_IRREGULAR = [
    *"can|not gon|na got|ta c'm|on i|'m|a how|'d|'y y'|all".split(),
    *"Can|not Gon|na Got|ta C'm|on I|'m|a How|'d|'y".split(),
    *(f"{hour}|{half}" for hour in range(1, 13) for half in ("am", "pm")),
]


def split_word(word: str, rules: int) -> list[str]:
    """Split off any currency sign, clitics and `%`. The apostrophes must be straight ones."""
    currency = [word[0]] if _CURRENCY.match(word) else []
    stem = word[len(currency) :]
    clitics: list[str] = []
    exceptions = _exceptions(rules)
    while stem not in exceptions and (clitic := _CLITIC.search(stem)):
        clitics.insert(0, clitic[0])
        stem = stem[: clitic.start()]
    return [*currency, *exceptions.get(stem, [stem]), *clitics]


@cache
def _exceptions(rules: int) -> dict[str, list[str]]:
    """The first rules use spaCy's whole list, which takes `wed` and `id` for contractions too."""
    if rules > 1:
        return {word.replace("|", ""): word.split("|") for word in _IRREGULAR}
    from spacy.attrs import ORTH
    from spacy.lang.en.tokenizer_exceptions import TOKENIZER_EXCEPTIONS

    return {
        word: [part[ORTH] for part in parts]
        for word, parts in TOKENIZER_EXCEPTIONS.items()
        if regex.fullmatch(r"\w[\w']*\w", word)
    }
